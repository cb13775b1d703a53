/** One conversation with one model, in Anthropic's Messages API or OpenAI's Chat Completions API. */
@NullMarked
package dev.conclave.worker.builtin.models;

import org.jspecify.annotations.NullMarked;
