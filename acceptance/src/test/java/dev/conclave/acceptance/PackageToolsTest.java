package dev.conclave.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.tokens.Tokens;
import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Real package tools, with no set-up by the agent, against repositories on loopback. */
@ExtendWith(SharedServer.Resolver.class)
class PackageToolsTest {
    private final SharedServer server;
    private final Site site;

    @TempDir
    Path folder;

    PackageToolsTest(SharedServer server) {
        this.server = server;
        this.site = server.site;
    }

    @Test
    void shouldServeMaven() {
        String project = "<project><modelVersion>4.0.0</modelVersion>%s</project>";
        String parent = "<groupId>test.example</groupId><artifactId>parent</artifactId><version>1</version>";
        site.serve(
                "/maven/test/example/parent/1/parent-1.pom",
                "text/xml",
                project.formatted(parent + "<packaging>pom</packaging>").getBytes(UTF_8));
        String child = project.formatted("<parent>" + parent + "</parent><artifactId>child</artifactId>");
        // Maven refuses plain HTTP unless a mirror names it.
        String mirror = "<settings><mirrors><mirror><id>m</id><mirrorOf>*</mirrorOf><url>" + site.url("/maven")
                + "</url></mirror></mirrors></settings>";

        assertThat(inSandbox("echo '%s' > pom.xml; echo '%s' > mirror.xml; mvn -B -gs mirror.xml validate"
                        .formatted(child, mirror)))
                .contains("Downloaded from m", "BUILD SUCCESS");
    }

    @Test
    void shouldServeGradle() {
        site.serve("/gradle/greeting-1.txt", "text/plain", "from gradle".getBytes(UTF_8));
        String build = """
                repositories { ivy { artifactPattern "%s/[module]-[revision].[ext]"; if (hasProperty("allowInsecureProtocol")) allowInsecureProtocol = true } }
                configurations { wanted }
                dependencies { wanted "test.example:greeting:1@txt" }
                task show { doLast { println configurations.wanted.singleFile.text } }
                """.formatted(site.url("/gradle"));

        assertThat(inSandbox("echo '" + build + "' > build.gradle; gradle --no-daemon --quiet show"))
                .endsWith("from gradle");
    }

    @Test
    void shouldServeNpmAndYarn() throws IOException {
        String tarball = site.serve("/npm/greeting.tgz", "application/gzip", made("""
                mkdir package; echo '{"name": "greeting", "version": "1.0.0"}' > package/package.json
                echo 'module.exports = "from npm"' > package/index.js; tar -czf made package"""));
        site.serve("/npm/greeting", "application/json", """
                {"name": "greeting", "dist-tags": {"latest": "1.0.0"},
                 "versions": {"1.0.0": {"name": "greeting", "version": "1.0.0", "dist": {"tarball": "%s"}}}}""".formatted(tarball).getBytes(UTF_8));

        assertThat(inSandbox("npm install --silent --no-audit --registry " + site.url("/npm/")
                        + " greeting && node -p 'require(\"greeting\")'"))
                .isEqualTo("from npm");

        // Yarn is one file, which the sandbox gets like any other download.
        String yarn = site.serve(
                "/yarn.cjs",
                "text/plain",
                Files.readAllBytes(TestTools.nodeModules().resolve("@yarnpkg/cli-dist/bin/yarn.js")));
        assertThat(inSandbox("""
                curl -sO %s; echo '{}' > package.json
                export YARN_NPM_REGISTRY_SERVER=%s YARN_UNSAFE_HTTP_WHITELIST=%s YARN_ENABLE_TELEMETRY=0 YARN_NPM_MINIMAL_AGE_GATE=0
                node yarn.cjs add greeting >&2 && node yarn.cjs node -p 'require("greeting")'
                """.formatted(yarn, site.url("/npm"), SharedServer.SITE_HOST)))
                .isEqualTo("from npm");
    }

    @Test
    void shouldServeNodesFetch() {
        String page = site.serve("/page", "text/plain", "from fetch".getBytes(UTF_8));

        assertThat(inSandbox("node -e 'fetch(\"" + page + "\").then(reply => reply.text()).then(console.log)'"))
                .isEqualTo("from fetch");
    }

    @Test
    void shouldNameTheHostThatNodesHttpsIsDenied() {
        JsonNode run = server.api.run(SharedServer.script("bubblewrap", """
                node -e 'https.get("https://cdn.example.test/").on("error", fault => console.log(fault.message))'"""));

        assertThat(run.at("/result/final_answer").asString()).contains("403 for cdn.example.test:443");
        assertThat(Api.texts(run.path("denied_hosts"), "")).containsExactly("cdn.example.test");
    }

    @Test
    void shouldServeAnyJavaProgram() {
        String page = site.serve("/java", "text/plain", "from java".getBytes(UTF_8));

        assertThat(inSandbox("""
                echo 'class Get { public static void main(String[] url) throws Exception {
                  java.net.URI.create(url[0]).toURL().openStream().transferTo(System.out); System.out.flush(); } }' > Get.java
                java Get.java\s""" + page)).isEqualTo("from java");
    }

    @Test
    void shouldLetAnAgentReachItsOwnServerByAnyName() {
        JsonNode run = server.api.run(SharedServer.script("bubblewrap", """
                python3 -m http.server --bind :: 8000 >&2 &
                until curl -so /dev/null localhost:8000; do sleep 0.1; done
                for host in 0.0.0.0 '[::1]' $(hostname) localhost; do
                  url="http://$host:8000/"
                  curl -sgo /dev/null -w '%{http_code} ' "$url"
                  curl -sgo /dev/null -w '%{http_code} ' --noproxy '' "$url"
                  curl -sgo /dev/null -w '%{http_code} ' --noproxy '' --proxytunnel "$url"
                  python3 -c 'import sys, urllib.request as r; print(r.urlopen(sys.argv[1]).status)' "$url"
                  node -e 'fetch(process.argv[1]).then(reply => console.log(reply.status))' "$url"
                done"""));

        assertThat(run.at("/result/final_answer").asString().split("\\s+"))
                .hasSize(20)
                .containsOnly("200");
        assertThat(run.path("denied_hosts")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"docker", "bubblewrap"})
    void shouldLetAnAgentCommitInAnyRepository(String profile) {
        assertThat(server.api.answer(SharedServer.script(profile, """
                git init -q other && cd other && git commit -q --allow-empty -m First
                git -c user.name=Ann commit -q --allow-empty -m Second
                git log --format='%an %ae'; echo $USER $(id -un)""")).lines())
                .containsExactly("Ann agent@conclave.invalid", "agent agent@conclave.invalid", "agent agent");
    }

    @Test
    void shouldServePip() throws IOException {
        String wheel = site.serve("/pypi/greeting-1.0-py3-none-any.whl", "application/zip", made("""
                info=greeting-1.0.dist-info; mkdir $info; echo 'print("from pip")' > greeting.py; touch $info/RECORD
                printf 'Metadata-Version: 2.1\\nName: greeting\\nVersion: 1.0\\n' > $info/METADATA
                printf 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n' > $info/WHEEL
                python3 -m zipfile -c made greeting.py $info"""));
        site.serve("/pypi/greeting/", "text/html", ("<a href='" + wheel + "'>greeting</a>").getBytes(UTF_8));

        assertThat(inSandbox(
                        "pip3 install -q --target . --trusted-host %s --index-url %s greeting >&2 && python3 -m greeting"
                                .formatted(SharedServer.SITE_HOST, site.url("/pypi"))))
                .isEqualTo("from pip");
    }

    @Test
    void shouldLetRootInstallWithAptInAnUnprivilegedContainer() throws IOException {
        String control = "Package: greeting\nVersion: 1\nArchitecture: all\nMaintainer: none\nDescription: greets\n";
        byte[] deb = made("""
                mkdir -p p/DEBIAN p/usr/bin; printf '%s' > p/DEBIAN/control
                printf '#!/bin/sh\\necho from apt\\n' > p/usr/bin/greeting; chmod -R 755 p; dpkg-deb --root-owner-group -Zgzip -b p made""".formatted(control));
        site.serve("/apt/greeting.deb", "application/octet-stream", deb);
        site.serve(
                "/apt/Packages",
                "text/plain",
                (control + "Filename: greeting.deb\nSize: " + deb.length + "\nSHA256: " + Tokens.sha256(deb) + "\n")
                        .getBytes(UTF_8));

        String answer = server.api.answer(SharedServer.script("root", """
                rm -f /etc/apt/sources.list.d/*; echo 'deb [trusted=yes] %s ./' > /etc/apt/sources.list
                { apt-get update && apt-get install -y greeting; } >&2 && greeting
                mount -t tmpfs none /mnt 2>/dev/null || echo may not mount
                """.formatted(site.url("/apt"))));

        assertThat(answer.lines()).containsExactly("from apt", "may not mount");
    }

    @Test
    void shouldRefuseTheHostThatAnAllowedOneRedirectsTo() {
        String moved = site.serve("/moved", exchange -> {
            exchange.getResponseHeaders().set("location", "http://cdn.example.test/file");
            exchange.sendResponseHeaders(302, -1);
        });

        JsonNode run = server.api.run(SharedServer.script("bubblewrap", "curl -sL -w '%{http_code}' " + moved));

        assertThat(run.at("/result/final_answer").asString())
                .contains("cdn.example.test")
                .endsWith("403");
        assertThat(Api.texts(run.path("denied_hosts"), "")).containsExactly("cdn.example.test");
    }

    private String inSandbox(String script) {
        return server.api.answer(SharedServer.script("bubblewrap", script));
    }

    /** The file {@code made} that the script leaves. */
    private byte[] made(String script) throws IOException {
        Command.tool(folder, "sh", "-ec", script).succeeded();
        return Files.readAllBytes(folder.resolve("made"));
    }
}
