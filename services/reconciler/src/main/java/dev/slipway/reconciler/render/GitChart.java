package dev.slipway.reconciler.render;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.Json;
import dev.slipway.reconciler.chart.ChartPull;
import dev.slipway.reconciler.chart.ChartRepositories;
import dev.slipway.reconciler.chart.ChartRepository;
import dev.slipway.reconciler.chart.HelmTemplate;
import dev.slipway.reconciler.chart.Release;
import dev.slipway.reconciler.git.CommitTree;
import dev.slipway.reconciler.git.CommitTree.Entry;
import dev.slipway.reconciler.manifest.Manifest;
import dev.slipway.reconciler.manifest.Manifests;
import dev.slipway.reconciler.manifest.SourceFault;
import dev.slipway.reconciler.program.Programs;
import dev.slipway.reconciler.program.Scratch;
import dev.slipway.reconciler.remote.Versions;
import dev.slipway.reconciler.sops.Sops;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Renders a chart that lies in git, from a copy of its folder that has no links in it. */
public final class GitChart {
  private static final String LOCAL = "file://";
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][-A-Za-z0-9_.]*");

  private final CommitTree tree;
  private final Programs programs;
  private final ChartRepositories repositories;
  private final Scratch scratch;
  private final Budget budget;

  private GitChart(
      CommitTree tree, Programs programs, ChartRepositories repositories, Scratch scratch) {
    this.tree = tree;
    this.programs = programs;
    this.repositories = repositories;
    this.scratch = scratch;
    this.budget = new Budget(programs.limits());
  }

  public static List<Manifest> render(
      CommitTree tree,
      Entry folder,
      List<String> valuesFiles,
      Release release,
      Programs programs,
      ChartRepositories repositories) {
    try (Scratch scratch = programs.scratch()) {
      GitChart chart = new GitChart(tree, programs, repositories, scratch);
      chart.copyChart(folder, "chart", 0);
      List<Path> values =
          IntStream.range(0, valuesFiles.size())
              .mapToObj(index -> chart.copyValues(folder, valuesFiles.get(index), index))
              .toList();
      return HelmTemplate.render(programs, scratch, scratch.resolve("chart"), values, release);
    }
  }

  private Path copyValues(Entry chart, String name, int index) {
    Entry file =
        tree.find(chart.child(name))
            .filter(found -> found.type() == CommitTree.Type.FILE)
            .orElseThrow(
                () ->
                    new SourceFault(
                        "PathNotFound",
                        "The values file %s does not exist in commit %s"
                            .formatted(name, tree.commit()),
                        "Check spec.source.git.chart.valuesFiles; they start at the chart's folder."));
    // Helm splits the flag at commas.
    String plainName = file.name().replaceAll("[^-.\\w]", "_");
    return scratch.write("values/" + index + "-" + plainName, unencrypted(file));
  }

  private void copyChart(Entry folder, String to, int depth) {
    copy(folder, to, depth);
    tree.find(folder.child("values.yaml")).ifPresent(this::unencrypted);
    JsonNode locked = described(folder, "Chart.lock").path("dependencies");
    for (JsonNode dependency : described(folder, Layout.CHART_FILE).path("dependencies")) {
      String name = dependency.path("name").asText();
      if (NAME.matcher(name).matches() && !isVendored(folder, name)) {
        copyDependency(folder, lockedOr(dependency, locked), to + "/charts/" + name, depth);
      }
    }
  }

  private void copyDependency(Entry parent, JsonNode dependency, String to, int depth) {
    String name = dependency.path("name").asText();
    String repository = dependency.path("repository").asText();
    String what = parent.child(Layout.CHART_FILE) + ": the dependency " + name;
    if (repository.startsWith(LOCAL)) {
      Entry folder =
          Optional.of(repository.substring(LOCAL.length()))
              .filter(path -> !path.startsWith("/"))
              .flatMap(path -> tree.find(parent.child(path)))
              .filter(found -> found.type() == CommitTree.Type.FOLDER)
              .orElseThrow(() -> SourceFault.invalid(what + " is no folder of this repository"));
      copyChart(folder, to, depth + 1);
      return;
    }
    Field url = Field.root();
    Formats.url(repository, List.of("https", "http", "oci"), url);
    if (!url.faults().isEmpty()) {
      throw SourceFault.invalid(
          what + " is not in charts/, and its repository " + url.faults().get(0).message());
    }
    ChartRepository.Archive archive =
        repositories
            .open(new ChartPull(repository, name, dependency.path("version").asText(null)), null)
            .fetchSince(System.nanoTime())
            .join()
            .orThrow();
    try {
      scratch.write(
          to + "-" + archive.version() + ".tgz", budget.spend(Files.readAllBytes(archive.file())));
    } catch (IOException e) {
      throw Scratch.unwritable(e);
    }
  }

  private void copy(Entry entry, String to, int depth) {
    budget.visit(entry, depth);
    Entry reached = tree.follow(entry);
    if (reached.type() == CommitTree.Type.FILE) {
      scratch.write(to, budget.spend(tree.content(reached, programs.limits())));
    } else {
      tree.children(reached).forEach(child -> copy(child, to + "/" + child.name(), depth + 1));
    }
  }

  private boolean isVendored(Entry chart, String name) {
    Pattern vendored = Pattern.compile(Pattern.quote(name) + "(-v?\\d.*\\.tgz)?");
    return tree.find(chart.child("charts")).stream()
        .flatMap(folder -> tree.children(folder).stream())
        .anyMatch(entry -> vendored.matcher(entry.name()).matches());
  }

  /** A lock that is out of date does not count. */
  private static JsonNode lockedOr(JsonNode dependency, JsonNode locked) {
    String wanted = dependency.path("version").asText("*");
    return locked
        .valueStream()
        .filter(entry -> entry.path("name").equals(dependency.path("name")))
        .filter(entry -> entry.path("repository").equals(dependency.path("repository")))
        .filter(entry -> Versions.satisfies(entry.path("version").asText(), wanted))
        .findFirst()
        .orElse(dependency);
  }

  private JsonNode described(Entry chart, String name) {
    return tree.find(chart.child(name)).filter(file -> file.type() == CommitTree.Type.FILE).stream()
        .flatMap(
            file ->
                Manifests.documents(
                    file.path(), tree.content(file, programs.limits()), programs.limits())
                    .stream())
        .findFirst()
        .orElseGet(Json::object);
  }

  private byte[] unencrypted(Entry file) {
    byte[] content = budget.spend(tree.content(file, programs.limits()));
    Sops.refuseEncrypted(file.path(), content);
    return content;
  }
}
