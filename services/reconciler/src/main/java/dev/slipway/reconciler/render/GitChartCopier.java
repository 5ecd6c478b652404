package dev.slipway.reconciler.render;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.helm.chart.PlaceholderFiles;
import dev.slipway.helm.chart.Versions;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.Json;
import dev.slipway.process.PrivateFolder;
import dev.slipway.process.ProgramFailure;
import dev.slipway.reconciler.render.manifest.ManifestParser;
import dev.slipway.reconciler.render.sops.Sops;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.SourcePrograms;
import dev.slipway.reconciler.source.chart.ChartRepositories.Archive;
import dev.slipway.reconciler.source.git.CommitTree;
import dev.slipway.reconciler.source.git.CommitTree.Entry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Copies a chart that lies in git to a folder, with its dependencies and with no links. */
final class GitChartCopier {
  private static final String LOCAL = "file://";
  private static final Pattern READ_BY_HELM =
      Pattern.compile("(.*/)?((templates|crds)/.*|charts/[^/]*|Chart\\.[a-z]+|values\\.[a-z.]+)");
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][-A-Za-z0-9_.]*");

  private final CommitTree tree;
  private final SourcePrograms programs;
  private final Dependencies fetched;
  private final PrivateFolder scratch;
  private final TreeWalkBudget budget;
  private final PlaceholderFiles placeholders = new PlaceholderFiles();

  private GitChartCopier(
      CommitTree tree, SourcePrograms programs, Dependencies fetched, PrivateFolder scratch) {
    this.tree = tree;
    this.programs = programs;
    this.fetched = fetched;
    this.scratch = scratch;
    this.budget = new TreeWalkBudget(programs.limits());
  }

  /** The copy, and the text of each values file by its name. */
  public record Copy(Path chart, Map<String, String> valuesFiles) {}

  public static Copy copy(
      CommitTree tree,
      Entry folder,
      List<String> valuesFiles,
      SourcePrograms programs,
      Dependencies fetched,
      PrivateFolder scratch) {
    GitChartCopier chart = new GitChartCopier(tree, programs, fetched, scratch);
    chart.copyChart(folder, "chart", 0);
    fetched.requireAll();
    Map<String, String> values = ValuesFiles.read(tree, folder, valuesFiles, programs.limits());
    Optional<String> unreadable =
        chart.placeholders.readBy(scratch.resolve("chart"), List.copyOf(values.values()));
    if (unreadable.isPresent()) {
      throw SourceException.placeholder(unreadable.get());
    }
    return new Copy(scratch.resolve("chart"), values);
  }

  private void copyChart(Entry folder, String to, int depth) {
    copy(folder, to, depth);
    tree.find(folder.child("values.yaml")).ifPresent(this::unencrypted);
    JsonNode locked = described(folder, "Chart.lock").path("dependencies");
    for (JsonNode dependency : described(folder, SourceLayout.CHART_FILE).path("dependencies")) {
      String name = dependency.path("name").asText();
      if (NAME.matcher(name).matches() && !isVendored(folder, name)) {
        copyDependency(folder, lockedOr(dependency, locked), to + "/charts/" + name, depth);
      }
    }
  }

  private void copyDependency(Entry parent, JsonNode dependency, String to, int depth) {
    String name = dependency.path("name").asText();
    String repository = dependency.path("repository").asText();
    String what = parent.child(SourceLayout.CHART_FILE) + ": the dependency " + name;
    if (repository.startsWith(LOCAL)) {
      Entry folder =
          Optional.of(repository.substring(LOCAL.length()))
              .filter(path -> !path.startsWith("/"))
              .flatMap(path -> tree.find(parent.child(path)))
              .filter(found -> found.type() != CommitTree.Type.FILE)
              .orElseThrow(
                  () -> SourceException.invalid(what + " is no folder of this repository"));
      copyChart(folder, to, depth + 1);
      return;
    }
    Field url = Field.root();
    Formats.url(repository, List.of("https", "http", "oci"), url);
    if (!url.faults().isEmpty()) {
      throw SourceException.invalid(
          what + " is not in charts/, and its repository " + url.faults().get(0).message());
    }
    Archive archive =
        fetched.chart(repository, name, dependency.path("version").asText(null)).orElse(null);
    if (archive == null) {
      return;
    }
    try {
      scratch.write(
          to + "-" + archive.digest() + ".tgz", budget.spend(Files.readAllBytes(archive.path())));
    } catch (IOException e) {
      throw ProgramFailure.ofFolder(e);
    }
  }

  private void copy(Entry entry, String to, int depth) {
    budget.visit(entry, depth);
    Entry reached = tree.follow(entry);
    if (reached.type() == CommitTree.Type.FILE) {
      byte[] content =
          READ_BY_HELM.matcher(to).matches()
              ? tree.content(reached, programs.limits())
              : tree.rawContent(reached, programs.limits());
      placeholders.check(reached.path(), content);
      scratch.write(to, budget.spend(content));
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
                ManifestParser.documents(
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
