package dev.slipway.system;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.slipway.servers.FreePorts;
import dev.slipway.servers.UserFolders;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import dev.slipway.system.ManualPage.Block;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the {@code sh} blocks of the tutorial and the guides on one demo, in the order of the
 * manual's index. A command must exit 0, or 1 if its comment begins with "exits 1". A page's {@code
 * text} blocks must be in what its commands print, which is kept in {@code target/manual}.
 */
class ManualTest {
  private static final Path DOCS = Site.CHECKOUT.resolve("docs");
  private static final Pattern GUIDE_LINK = Pattern.compile("\\]\\((guides/[^)#]+)\\)");
  private static final Path TRANSCRIPTS = Path.of("target/manual");
  private static final String GUIDES_PORT = "16444";

  // A failure also exits 1, but prints nothing to standard output.
  private static final String EXITS_1 =
      "exits_1() { local out code=0; out=$(\"$@\") || code=$?; echo \"$out\"; [[ $code = 1 && $out ]]; }";

  @TempDir Path temporary;
  private boolean demoStarted;

  @TestFactory
  Stream<DynamicTest> theCommandsSucceed() throws IOException {
    List<ManualPage> pages = tutorialAndGuides();
    Block openShell =
        pages.get(0).blocks("sh").filter(block -> !block.notRun()).findFirst().orElseThrow();
    Site site = new Site();
    return Stream.concat(
            Stream.of(dynamicTest("the demo", () -> startDemo(site))),
            pages.stream().map(page -> dynamicTest(page.name(), () -> run(site, page, openShell))))
        .onClose(site::close);
  }

  @Test
  void everyGuideIsRunAndOnlyMakeDemoIsLeftOut() throws IOException {
    List<ManualPage> pages = tutorialAndGuides();

    assertThat(pages).containsAll(pagesIn(DOCS.resolve("guides")));
    assertThat(pages.stream().flatMap(page -> page.blocks().stream()))
        .allSatisfy(block -> assertThat(block.language()).isIn("sh", "yaml", "text"))
        .filteredOn(Block::notRun)
        .extracting(Block::lines)
        .containsExactly(List.of("make demo"));
  }

  @TestFactory
  Stream<DynamicTest> completeSpecsAreValid() throws IOException {
    return Stream.concat(
            Stream.of(ManualPage.read(Site.CHECKOUT.resolve("README.md"))), pagesIn(DOCS).stream())
        // These pages make up kinds of their own.
        .filter(page -> !page.name().startsWith("docs/internals/"))
        .flatMap(
            page ->
                page.blocks("yaml")
                    .filter(block -> block.lines().contains("apiVersion: slipway.dev/v1alpha1"))
                    .map(
                        block ->
                            dynamicTest(
                                page.name() + ":" + block.line(), () -> validate(page, block))));
  }

  private void validate(ManualPage page, Block spec) throws IOException {
    // With the page's name and line numbers, so that a fault points into the page.
    Path file = temporary.resolve(page.name() + ".yaml");
    Files.createDirectories(file.getParent());
    Files.writeString(file, "\n".repeat(spec.line()) + String.join("\n", spec.lines()));
    String slipway = Site.PRODUCT.resolve("bin/slipway").toString();
    Finished.run(List.of(slipway, "validate", "-f", file.toString()), Map.of()).ok();
  }

  /** Stands in for {@code make demo}, which would rebuild the product under the other tests. */
  private void startDemo(Site site) throws IOException {
    site.demo("--no-canaries").ok();

    // A home in which the demo is where the tutorial says, and in which git can commit.
    Path data = Files.createDirectories(temporary.resolve(".local/share/slipway"));
    Files.createSymbolicLink(data.resolve("demo"), site.folder);
    Files.writeString(
        temporary.resolve(".gitconfig"), "[user]\nname = Reader\nemail = reader@example.com\n");
    site.set("HOME", temporary.toString());
    site.set(
        "XDG_CACHE_HOME", UserFolders.cache(System.getenv()).resolve("..").normalize().toString());
    site.set(
        "PATH",
        Stream.of(Tool.KCAT, Tool.JQ)
            .map(tool -> Toolchain.standard().find(tool).getParent() + File.pathSeparator)
            .collect(joining("", "", System.getenv("PATH"))));
    demoStarted = true;
  }

  private void run(Site site, ManualPage page, Block openShell) throws IOException {
    assumeTrue(demoStarted, "the demo did not start");
    // A reader may be running the guides on their own port.
    String script =
        script(page, openShell).replace(GUIDES_PORT, Integer.toString(FreePorts.next()));

    Finished finished = site.bash(Files.writeString(temporary.resolve("page.sh"), script));

    Files.writeString(
        Files.createDirectories(TRANSCRIPTS).resolve(page.name().replace('/', '-') + ".txt"),
        finished.out());
    assertThat(finished.exitCode()).as("%s%n%s", page.name(), finished.out()).isZero();
    List<String> printed = finished.out().lines().map(ManualTest::comparable).toList();
    assertThat(page.blocks("text").flatMap(block -> block.lines().stream()))
        .filteredOn(sample -> printed.stream().noneMatch(matching(sample)))
        .as("the sample lines of %s that are not in%n%s", page.name(), finished.out())
        .isEmpty();
  }

  /** In a sample, "…" stands for any text. */
  private static Predicate<String> matching(String sample) {
    return Pattern.compile(
            Stream.of(comparable(sample).split(" ?… ?", -1))
                .map(Pattern::quote)
                .collect(joining(".*")))
        .asMatchPredicate();
  }

  /** Without what differs from run to run: column widths, ids, ages and other numbers. */
  private static String comparable(String line) {
    return line.strip()
        .replaceAll("\\s+", " ")
        .replaceAll("\\b([0-9a-f]{4,}|(\\d+[hms])+)\\b|\\d+(\\.\\d+)*", "0");
  }

  /** Each command keeps its line number, so bash's numbers are those of the page. */
  private static String script(ManualPage page, Block openShell) {
    StringBuilder script =
        new StringBuilder(
            String.join(
                "; ",
                "exec 2>&1",
                "set -euo pipefail",
                "trap 'echo \"%s:$LINENO exited with $?\"' ERR".formatted(page.name()),
                EXITS_1,
                String.join("; ", openShell.lines())));
    int line = 1;
    for (Block block : page.blocks("sh").filter(block -> !block.notRun()).toList()) {
      script.append("\n".repeat(block.line() - line));
      // The last of these names the block that hangs.
      script.append("echo \"--- %s:%d\"".formatted(page.name(), block.line()));
      for (String command : block.lines()) {
        script.append(command.contains("# exits 1") ? "\nexits_1 " : "\n").append(command);
      }
      line = block.line() + block.lines().size();
    }
    return script.append('\n').toString();
  }

  private static List<ManualPage> tutorialAndGuides() throws IOException {
    Stream<String> guides =
        GUIDE_LINK
            .matcher(Files.readString(DOCS.resolve("README.md")))
            .results()
            .map(link -> link.group(1));
    return Stream.concat(Stream.of("tutorial.md"), guides)
        .map(DOCS::resolve)
        .map(ManualPage::read)
        .toList();
  }

  private static List<ManualPage> pagesIn(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files
          .filter(file -> file.toString().endsWith(".md"))
          .sorted()
          .map(ManualPage::read)
          .toList();
    }
  }
}
