package dev.conclave.worker.agent;

import java.nio.file.Path;

/** A file to upload, under a name relative to the agent's output folder. */
public record OutputFile(String name, Path file, long bytes) {}
