/** Reads YAML and JSON as people save them, and lists every fault by field and line. */
@NullMarked
package dev.conclave.kit.document;

import org.jspecify.annotations.NullMarked;
