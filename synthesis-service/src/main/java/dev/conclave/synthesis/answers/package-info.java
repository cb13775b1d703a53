/**
 * Finds the final answer in a text, and decides which answers agree. In doubt two answers differ: a missed agreement
 * shows as dissent, while a false one would hide it.
 *
 * <p>Answers run to megabytes, so a pattern either sees a short text only, or does bounded work at each position.
 */
@NullMarked
package dev.conclave.synthesis.answers;

import org.jspecify.annotations.NullMarked;
