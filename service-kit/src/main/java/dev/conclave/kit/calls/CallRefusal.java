package dev.conclave.kit.calls;

/** Why a bridge did not make a call, as the HTTP status and the detail that the caller is to get. */
public record CallRefusal(int status, String detail) {}
