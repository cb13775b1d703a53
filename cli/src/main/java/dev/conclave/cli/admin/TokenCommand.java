package dev.conclave.cli.admin;

import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.connection.ServerConnection;
import dev.conclave.cli.display.SafeText;
import dev.conclave.cli.display.TokenReport;
import dev.conclave.cli.process.OptionTypes;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.client.JsonObject;
import dev.conclave.client.TokenClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "token",
        description = "Make, list and revoke tokens for people and programs.",
        subcommands = {
            TokenCommand.Create.class,
            TokenCommand.ListAll.class,
            TokenCommand.Revoke.class,
            TokenCommand.WhoAmI.class
        },
        footerHeading = "%nExamples:%n",
        footer = {"  conclave token create ci --role runner", "  conclave token list"})
public final class TokenCommand {
    private TokenCommand() {}

    /** One request, whose reply is printed as JSON or as text. */
    abstract static class Request implements Runnable {
        @Mixin
        final Locations locations = new Locations();

        @Option(names = "--json", description = "Print the reply as JSON.")
        boolean json;

        abstract JsonObject ask(TokenClient tokens);

        abstract void show(JsonObject reply, ProcessEnvironment process);

        @Override
        public void run() {
            JsonObject reply = new ServerConnection(locations).first(client -> ask(client.tokens()));
            if (json) {
                locations.process().printJson(reply);
            } else {
                show(reply, locations.process());
            }
        }
    }

    @Command(
            name = "create",
            description = "Make a token and print it. It is never shown again.",
            footerHeading = "%nExamples:%n",
            footer = {
                "  conclave token create ci --role runner --profile batch --expires-in 90d",
                "  conclave token create grafana --role auditor"
            })
    static final class Create extends Request {
        @Parameters(paramLabel = "NAME", converter = OptionTypes.Name.class, description = "Whose it is.")
        String name = "";

        @Option(
                names = "--role",
                required = true,
                paramLabel = "ROLE",
                description = "admin does everything, runner starts and sees its own runs, auditor reads everything.")
        String role = "";

        @Option(
                names = "--profile",
                paramLabel = "PROFILE",
                split = ",",
                description = "A profile that the runner may use. Repeat it for more. Without it: default.")
        List<String> profiles = new ArrayList<>();

        @Option(
                names = "--expires-in",
                paramLabel = "SPAN",
                converter = OptionTypes.Span.class,
                description = "How long it works, such as 12h or 90d. Without it: until it is revoked.")
        @Nullable
        Duration lifetime;

        @Override
        JsonObject ask(TokenClient tokens) {
            return tokens.create(name, role, profiles, lifetime);
        }

        @Override
        void show(JsonObject token, ProcessEnvironment process) {
            process.print(List.of(SafeText.line(token.text("token").orElse(""))));
            process.note("Made " + TokenReport.holder(token)
                    + ". It is not shown again; its holder sets CONCLAVE_TOKEN to it.");
        }
    }

    @Command(
            name = "list",
            description = "List the tokens, also those that are revoked or expired.",
            footerHeading = "%nExample:%n",
            footer = "  conclave token list")
    static final class ListAll extends Request {
        @Override
        JsonObject ask(TokenClient tokens) {
            return JsonObject.empty().with("tokens", tokens.list());
        }

        @Override
        void show(JsonObject reply, ProcessEnvironment process) {
            List<JsonObject> tokens = reply.objects("tokens");
            process.print(TokenReport.table(tokens, process.clock().instant(), process.outStyle()));
            if (tokens.isEmpty()) {
                process.note("There is only admin.token. Make another: conclave token create NAME --role runner");
            }
        }
    }

    @Command(
            name = "revoke",
            description = "Revoke a token, and end its open requests. Its runs go on.",
            footerHeading = "%nExample:%n",
            footer = "  conclave token revoke ci")
    static final class Revoke extends Request {
        @Parameters(paramLabel = "NAME", converter = OptionTypes.Name.class, description = "The token's name.")
        String name = "";

        @Override
        JsonObject ask(TokenClient tokens) {
            return tokens.revoke(name);
        }

        @Override
        void show(JsonObject token, ProcessEnvironment process) {
            process.print(List.of(SafeText.line("Token " + token.text("id").orElse(name) + ": revoked")));
        }
    }

    @Command(
            name = "whoami",
            description = "Show whose token this command sends, and its role.",
            footerHeading = "%nExample:%n",
            footer = "  conclave token whoami")
    static final class WhoAmI extends Request {
        @Override
        JsonObject ask(TokenClient tokens) {
            return tokens.whoami();
        }

        @Override
        void show(JsonObject caller, ProcessEnvironment process) {
            process.print(List.of(TokenReport.holder(caller)));
        }
    }
}
