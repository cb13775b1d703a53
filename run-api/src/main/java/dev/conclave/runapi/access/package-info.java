/**
 * Who is calling, and whether they may. A caller shows a token or an issuer's JWT, and {@code AccessRules} says what
 * each role can reach. It owns the table {@code tokens}, and never stores or logs a secret.
 */
@NullMarked
package dev.conclave.runapi.access;

import org.jspecify.annotations.NullMarked;
