/** What an operator needs of the broker and the registry: topics, ACLs, schemas and dead letters. */
@NullMarked
package dev.conclave.standalone.kafka;

import org.jspecify.annotations.NullMarked;
