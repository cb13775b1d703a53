package dev.conclave.sandbox.docker;

import dev.conclave.kit.text.Texts;
import java.util.regex.Pattern;

/** The rules for the name of an image. */
final class ImageName {
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_.:@/-]{0,511}");

    private ImageName() {}

    /** The name becomes part of a URL on the engine, where it must not lead to another route. */
    static String checked(String name) {
        if (!NAME.matcher(name).matches() || name.contains("..") || name.contains("//")) {
            throw new IllegalArgumentException(
                    "'" + Texts.shorten(name, 100) + "' is not the name of an image. Write it as in python:3.12.");
        }
        return name;
    }

    /** Asked for a name with neither tag nor digest, an engine would pull every tag. */
    static String withTag(String name) {
        return name.lastIndexOf(':') > name.lastIndexOf('/') ? name : name + ":latest";
    }
}
