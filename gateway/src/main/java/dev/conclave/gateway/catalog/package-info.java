/** The providers, which model goes to which, and what each model costs. */
@NullMarked
package dev.conclave.gateway.catalog;

import org.jspecify.annotations.NullMarked;
