package dev.slipway.cli.command.importer;

import dev.slipway.cli.command.ArgumentConverters;
import dev.slipway.cli.command.BaseCommand;
import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.cli.failure.UsageFailure;
import dev.slipway.cli.importer.ImportFindings;
import dev.slipway.cli.importer.ImportRequest;
import dev.slipway.cli.importer.ImportedSpec;
import dev.slipway.cli.importer.LocalRepository;
import dev.slipway.cli.importer.NotConvertible;
import dev.slipway.cli.importer.OfflineRenderer;
import dev.slipway.cli.importer.SpecText;
import dev.slipway.servers.toolchain.Toolchain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What the imports of a GitOps repository share: their options, and how they report. */
abstract class ImportRepositoryCommand extends BaseCommand {
  @Parameters(
      paramLabel = "PATH",
      description = "The folder of a local checkout at which the other tool starts.")
  private Path path = Path.of("");

  @Option(
      names = "--cluster",
      required = true,
      paramLabel = "NAME",
      converter = ArgumentConverters.ToName.class,
      description = "The Cluster or ExternalCluster in which the other tool runs.")
  private String cluster = "";

  @Option(
      names = "--url",
      paramLabel = "GIT_URL",
      description = "The checkout's repository. Default: the one that its manifests name.")
  private @Nullable String url;

  @Option(
      names = "--revision",
      paramLabel = "REVISION",
      description = "The branch or tag to follow in it. Default: the one that its manifests name.")
  private @Nullable String revision;

  @Option(
      names = "--git-secret",
      paramLabel = "NAME",
      description = "A Secret of the management cluster with that repository's credentials.")
  private @Nullable String gitSecret;

  @Option(
      names = "--root",
      paramLabel = "FOLDER",
      description =
          "The checkout's top folder. Default: the nearest one with .git, or else the working directory.")
  private @Nullable Path root;

  @Option(
      names = "--checkout",
      paramLabel = "URL=FOLDER",
      description = "A local copy of another repository or artefact that the manifests name.")
  private Map<String, Path> checkouts = new LinkedHashMap<>();

  abstract List<ImportedSpec> convert(
      ImportRequest request, OfflineRenderer renderer, ImportFindings findings);

  /** What the last line counts, such as "Kustomizations". */
  abstract String counted();

  @Override
  protected final int run() {
    ImportFindings findings = new ImportFindings();
    OfflineRenderer renderer =
        new OfflineRenderer(new Toolchain(shell.environment(), shell.err()::line));
    String specs;
    try {
      specs = SpecText.of(convert(request(), renderer, findings));
    } catch (NotConvertible e) {
      return fail(e.reason());
    }
    if (!specs.isEmpty()) {
      shell.out().document(specs);
    }
    shell.err().lines(findings.lines(counted()));
    return findings.isComplete() ? DONE : FAILED;
  }

  private ImportRequest request() {
    Path start = existing(path);
    Path top =
        root != null
            ? existing(root)
            : Stream.iterate(start, Objects::nonNull, Path::getParent)
                .filter(folder -> Files.exists(folder.resolve(".git")))
                .findFirst()
                .orElseGet(() -> existing(Path.of("")));
    if (!start.startsWith(top)) {
      throw new UsageFailure(
          path + " is not inside " + top + "; name the checkout's top folder with --root");
    }
    Map<String, LocalRepository> others = new LinkedHashMap<>();
    checkouts.forEach(
        (address, folder) ->
            others.put(address, new LocalRepository(existing(folder), folder + "/")));
    return new ImportRequest(
        new LocalRepository(top, ""),
        LocalRepository.join(".", top.relativize(start).toString()),
        cluster,
        url,
        revision,
        gitSecret,
        others);
  }

  private Path existing(Path given) {
    try {
      return shell.workingDirectory().resolve(given).toRealPath();
    } catch (IOException e) {
      throw new CommandFailure("cannot read " + given + ": no such file or folder");
    }
  }
}
