package dev.conclave.worker.checkout;

import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;

/**
 * Patterns for paths, as in a {@code .gitignore} with no {@code !}: one with a slash before its end starts at the root,
 * any other matches at any depth, and one that matches a folder covers all that is in it.
 */
record PathPatterns(List<String> patterns) {
    static final PathPatterns TESTS = of("""
            test tests __tests__ __snapshots__ spec testdata test.* tests.* test_* *_test.* *_tests.* *.test.* *.spec.*
            *_spec.* *.Tests Tests conftest.py""");

    static final PathPatterns BUILD_FILES = of("""
            Makefile makefile GNUmakefile *.mk justfile Taskfile.y*ml CMakeLists.txt *.cmake meson.build configure
            configure.ac BUILD BUILD.bazel WORKSPACE MODULE.bazel *.bzl .bazelrc package.json package-lock.json
            npm-shrinkwrap.json yarn.lock pnpm-lock.yaml pnpm-workspace.yaml .npmrc .yarnrc* .pnpmfile.cjs node_modules
            tsconfig*.json jest.config.* vitest.config.* vite.config.* .mocharc* babel.config.* .babelrc deno.json*
            pyproject.toml setup.py setup.cfg tox.ini noxfile.py pytest.ini .pytest.ini sitecustomize.py
            requirements*.txt poetry.lock uv.lock pom.xml mvnw .mvn *.gradle *.gradle.kts gradle.properties gradlew
            build.sbt Cargo.toml Cargo.lock build.rs .cargo go.mod go.sum go.work Gemfile Gemfile.lock Rakefile .rspec
            composer.json composer.lock phpunit.xml* *.csproj *.sln Directory.Build.* mix.exs Package.swift
            .github/workflows .gitlab-ci.yml""");

    private static PathPatterns of(String words) {
        return new PathPatterns(List.of(words.split("\\s+")));
    }

    boolean match(String path) {
        List<String> names = List.of(path.split("/", -1));
        return patterns.stream().anyMatch(pattern -> covers(partsOf(pattern), names));
    }

    private static List<String> partsOf(String pattern) {
        String trimmed = pattern.endsWith("/") ? pattern.substring(0, pattern.length() - 1) : pattern;
        return Stream.of((trimmed.contains("/") ? trimmed : "**/" + trimmed).split("/", -1))
                .filter(part -> !part.isEmpty() && !part.equals("."))
                .toList();
    }

    /** {@code reached[i]} says whether the parts so far can match the first {@code i} names. */
    private static boolean covers(List<String> parts, List<String> names) {
        var reached = new BitSet();
        reached.set(0);
        for (String part : parts) {
            var next = new BitSet();
            for (int i = reached.nextSetBit(0); i >= 0; i = reached.nextSetBit(i + 1)) {
                if (part.equals("**")) {
                    next.set(i, names.size() + 1);
                } else if (i < names.size() && matches(part, names.get(i))) {
                    next.set(i + 1);
                }
            }
            reached = next;
        }
        return !reached.isEmpty();
    }

    private static boolean matches(String pattern, String name) {
        int p = 0;
        int star = -1;
        int resume = 0;
        for (int n = 0; n < name.length(); ) {
            if (p < pattern.length() && pattern.charAt(p) == '*') {
                star = p++;
                resume = n;
            } else if (p < pattern.length() && (pattern.charAt(p) == '?' || pattern.charAt(p) == name.charAt(n))) {
                p++;
                n++;
            } else if (star >= 0) {
                p = star + 1;
                n = ++resume;
            } else {
                return false;
            }
        }
        return pattern.substring(p).chars().allMatch(c -> c == '*');
    }
}
