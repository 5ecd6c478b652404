package dev.slipway.bench.cli;

import static java.util.stream.Collectors.joining;

import dev.slipway.bench.harness.BenchSettings;
import dev.slipway.bench.harness.Benchmark;
import dev.slipway.bench.harness.ResultTable;
import dev.slipway.bench.harness.SimulatedSite;
import dev.slipway.model.Excerpts;
import dev.slipway.model.InputLimits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** How long the gateway and the CLI take to refuse the largest bad inputs that they read. */
public final class RefusalsBenchmark implements Benchmark {
  private static final Duration TARGET = Duration.ofSeconds(2);
  private static final InputLimits LIMITS = InputLimits.DEFAULT;

  private static final String APPLICATION =
      """
      ---
      apiVersion: slipway.dev/v1alpha1
      kind: Application
      metadata: {name: a%d}
      spec:
        %s: edge
        source:
          git: {url: "https://git.example.com/shop.git", path: apps}
      """;

  @Override
  public String name() {
    return "refusals";
  }

  @Override
  public void run(BenchSettings settings, ResultTable table) throws Exception {
    try (SimulatedSite site = new SimulatedSite(settings.product())) {
      site.startWithHosts(1);
      Path file = site.folder.path.resolve("input.yaml");
      for (Map.Entry<String, Supplier<String>> input : inputs()) {
        String text = input.getValue().get();
        Files.writeString(file, text);
        Duration rest = untilRefused(() -> site.call("POST", "/api/v1/apply", text));
        Duration cli = untilRefused(() -> site.slipway("validate", "-f", file.toString()));
        table.row(
            input.getKey(),
            "REST: %s; `validate`: %s".formatted(ResultTable.time(rest), ResultTable.time(cli)),
            "",
            ResultTable.time(TARGET),
            rest.compareTo(TARGET) <= 0 && cli.compareTo(TARGET) <= 0);
      }
    }
  }

  private static List<Map.Entry<String, Supplier<String>>> inputs() {
    int last = LIMITS.documents() - 1;
    return List.of(
        Map.entry("One word of 32 MiB", () -> filled("a: ", "a", "")),
        Map.entry("32 MiB of comments", () -> filled("", "#\n", "a")),
        Map.entry("32 MiB of empty documents", () -> filled("", "---\n", "a")),
        Map.entry("32 MiB of a list in YAML", () -> filled("", "- a\n", "")),
        Map.entry(
            "32 MiB of keys",
            () -> numbered(LIMITS.requestBytes() / 12, number -> "k" + number + ": a\n")),
        Map.entry("32 MiB of empty lists in JSON", () -> filled("[", "[],", "[]]")),
        Map.entry("The same, and broken at its end", () -> filled("[", "[],", "}")),
        Map.entry(
            "32 MiB of mappings in a field",
            () -> filled("kind: Application\nspec:\n", "- {a: b}\n", "")),
        Map.entry(
            "20,000 resources, of which the last has a typo",
            () ->
                numbered(
                    last + 1,
                    number ->
                        APPLICATION.formatted(
                            number, number == last ? "clusterRf" : "clusterRef"))),
        Map.entry(
            "20,000 resources with 38 labels each, of which the last has a typo",
            () ->
                numbered(
                        last + 1,
                        number ->
                            APPLICATION.formatted(
                                number, number == last ? "clusterRf" : "clusterRef"))
                    .replace(
                        "{name:",
                        "{labels: {"
                            + numbered(38, label -> "label-" + label + ": value, ")
                            + "}, name:")),
        Map.entry(
            "20,000 resources, each with a typo",
            () -> numbered(last + 1, number -> APPLICATION.formatted(number, "clusterRf"))));
  }

  private static String filled(String start, String part, String end) {
    return start
        + part.repeat((LIMITS.requestBytes() - start.length() - end.length()) / part.length())
        + end;
  }

  private static String numbered(int count, IntFunction<String> part) {
    return IntStream.range(0, count).mapToObj(part).collect(joining());
  }

  private static Duration untilRefused(Callable<?> call) throws Exception {
    long start = System.nanoTime();
    try {
      call.call();
    } catch (IOException refusal) {
      Duration time = Duration.ofNanos(System.nanoTime() - start);
      System.err.println(Excerpts.text(String.valueOf(refusal.getMessage()), 300));
      return time;
    }
    throw new IllegalStateException("A bad input was accepted");
  }
}
