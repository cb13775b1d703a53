/** JSON as plain maps and lists, on jackson-core alone, which loads far faster than data binding. */
@NullMarked
package dev.conclave.worker.json;

import org.jspecify.annotations.NullMarked;
