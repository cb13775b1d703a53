/** Plain operations on text and JSON. */
@NullMarked
package dev.conclave.kit.text;

import org.jspecify.annotations.NullMarked;
