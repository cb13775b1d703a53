/** The checks of {@code conclave doctor}. None of them starts a server or changes the home. */
@NullMarked
package dev.conclave.standalone.doctor;

import org.jspecify.annotations.NullMarked;
