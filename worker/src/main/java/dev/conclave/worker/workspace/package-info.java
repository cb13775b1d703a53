/** What an agent finds when it starts, and the files that it leaves. Writes only to the workspace, the state and HOME. */
@NullMarked
package dev.conclave.worker.workspace;

import org.jspecify.annotations.NullMarked;
