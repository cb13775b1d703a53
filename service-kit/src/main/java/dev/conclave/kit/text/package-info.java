/** Cleans and bounds text before Kafka, and shows records as ordinary JSON. */
@NullMarked
package dev.conclave.kit.text;

import org.jspecify.annotations.NullMarked;
