package dev.slipway.cli.command.read;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.cli.command.ClientCommand;
import dev.slipway.cli.command.ResourceArgument;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.cli.gateway.GatewayClient;
import dev.slipway.model.Kind;
import dev.slipway.model.kinds.KindAliases;
import dev.slipway.model.kinds.Kinds;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = CompleteCommand.NAME,
    hidden = true,
    description =
        "For the completion script: print what the line's last word may become. Exit 1 if it is no kind, name or namespace.",
    footer = "%nExample:%n  slipway __complete -- 'get app sh'")
public final class CompleteCommand extends ClientCommand {
  public static final String NAME = "__complete";

  private static final Duration PATIENCE = Duration.ofSeconds(3);
  private static final Set<String> NAMESPACE_OPTIONS = Set.of("-n", "--namespace");

  @SuppressWarnings("NullAway.Init")
  @Spec
  private CommandSpec spec;

  @Parameters(paramLabel = "LINE", description = "The command line up to the cursor.")
  private String line = "";

  @Override
  protected int run() {
    List<String> words = List.of(line.stripLeading().split("\\s+", -1));
    CommandLine found = words.size() < 3 ? null : spec.root().subcommands().get(words.get(1));
    if (found == null) {
      return FAILED;
    }
    CommandSpec command = found.getCommandSpec();
    List<String> positional = new ArrayList<>();
    String option = null;
    for (String word : words.subList(2, words.size() - 1)) {
      String[] parts = word.split("=", 2);
      OptionSpec known = word.startsWith("-") ? command.findOption(parts[0]) : null;
      if (option != null) {
        namespace = NAMESPACE_OPTIONS.contains(option) ? word : namespace;
        option = null;
      } else if (known != null && parts.length == 2) {
        namespace = NAMESPACE_OPTIONS.contains(parts[0]) ? parts[1] : namespace;
      } else if (known != null) {
        option = known.arity().max() > 0 ? word : null;
      } else if (!word.startsWith("-")) {
        positional.add(word);
      }
    }
    String typed = words.get(words.size() - 1);
    Optional<Stream<String>> candidates =
        option == null
            ? arguments(command, positional, typed)
            : Optional.of(option)
                .filter(NAMESPACE_OPTIONS::contains)
                .map(unused -> ask(this::namespaces));
    candidates.ifPresent(
        all ->
            shell
                .out()
                .lines(
                    // The shell would expand anything else, and the gateway's word is not trusted
                    // with that.
                    all.filter(word -> word.startsWith(typed) && word.matches("[\\w.,/-]+"))
                        .distinct()
                        .sorted()
                        .toList()));
    return candidates.isPresent() ? DONE : FAILED;
  }

  private Optional<Stream<String>> arguments(
      CommandSpec command, List<String> before, String typed) {
    String label =
        command.positionalParameters().isEmpty()
            ? ""
            : command.positionalParameters().get(0).paramLabel();
    boolean first = before.isEmpty();
    if (label.equals("CLUSTER")) {
      return Optional.of(first ? names(Kinds.CLUSTER) : Stream.empty());
    }
    boolean kindIsOptional = label.equals("[KIND] NAME");
    if (!label.equals(ResourceArgument.LABEL) && !kindIsOptional) {
      return Optional.empty();
    }
    boolean several = command.name().equals("get");
    if (typed.contains("/")) {
      String kind = typed.substring(0, typed.indexOf('/'));
      return Optional.of(names(kind).map(name -> kind + "/" + name));
    }
    if (first && kindIsOptional) {
      return Optional.of(Stream.concat(Stream.of("fleet"), names(Kinds.ROLLOUT)));
    }
    if (first || (several && before.get(0).contains("/"))) {
      String earlier = typed.substring(0, typed.lastIndexOf(',') + 1);
      return Optional.of(
          Stream.concat(
                  Kinds.ALL.stream().map(Kind::plural), several ? Stream.of("all") : Stream.empty())
              .map(kind -> earlier + kind));
    }
    return Optional.of(
        several || before.size() == 1
            ? names(before.get(0)).filter(name -> !before.subList(1, before.size()).contains(name))
            : Stream.empty());
  }

  private Stream<String> names(String kind) {
    return KindAliases.find(kind).map(this::names).orElseGet(Stream::empty);
  }

  private Stream<String> names(Kind<?, ?> kind) {
    return ask(
        () ->
            gateway().list(ApiPath.of(kind, namespace)).stream()
                .map(resource -> resource.at("/metadata/name").asText())
                .toList());
  }

  /** Those that the token names, and those that have a cluster or a recent event. */
  private List<String> namespaces() {
    GatewayClient gateway = gateway();
    List<String> names = new ArrayList<>();
    gateway
        .whoami()
        .findValues("namespaces")
        .forEach(list -> list.forEach(name -> names.add(name.asText())));
    for (String collection :
        List.of(Kinds.CLUSTER.plural(), Kinds.EXTERNAL_CLUSTER.plural(), "events")) {
      for (JsonNode item : gateway.first(1000, ApiPath.collection(collection, null))) {
        names.add((item.has("metadata") ? item.path("metadata") : item).path("namespace").asText());
      }
    }
    return names;
  }

  /** A gateway that is down or slow must not hang the user's shell. */
  private static Stream<String> ask(Supplier<List<String>> question) {
    return CompletableFuture.supplyAsync(question)
        .exceptionally(failure -> List.of())
        .completeOnTimeout(List.of(), PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
        .join()
        .stream();
  }
}
