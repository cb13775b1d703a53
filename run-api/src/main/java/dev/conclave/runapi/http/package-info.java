/** What the routes of every package share: reading a query, finding the run that a path names, and writing a reply. */
@NullMarked
package dev.conclave.runapi.http;

import org.jspecify.annotations.NullMarked;
