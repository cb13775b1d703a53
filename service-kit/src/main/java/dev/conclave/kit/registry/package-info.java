/** Where the schema ids in records come from: the released index, or the operator's own registry. */
@NullMarked
package dev.conclave.kit.registry;

import org.jspecify.annotations.NullMarked;
