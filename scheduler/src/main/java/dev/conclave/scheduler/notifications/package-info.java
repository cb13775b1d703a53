/** What webhooks are to be told, stored with the change that caused it. It owns the table webhook_messages; run-api sends them. */
@NullMarked
package dev.conclave.scheduler.notifications;

import org.jspecify.annotations.NullMarked;
