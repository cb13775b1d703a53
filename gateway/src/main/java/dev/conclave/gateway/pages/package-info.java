/** Turns a fetched document into the text that a reader would see. It makes no request. */
@NullMarked
package dev.conclave.gateway.pages;

import org.jspecify.annotations.NullMarked;
