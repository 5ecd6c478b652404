package dev.slipway.reconciler.render;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.Digests;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.ApplicationSpec.Chart;
import dev.slipway.model.kinds.application.ApplicationSpec.Git;
import dev.slipway.model.kinds.application.Exclusion;
import dev.slipway.model.kinds.application.Kustomize;
import dev.slipway.model.kinds.application.Substitute;
import dev.slipway.process.FairPool;
import dev.slipway.process.PrivateFolder;
import dev.slipway.process.Threads;
import dev.slipway.reconciler.render.manifest.Manifest;
import dev.slipway.reconciler.render.manifest.ManifestParser;
import dev.slipway.reconciler.render.sops.AgeKeys;
import dev.slipway.reconciler.render.sops.Sops;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.SourcePrograms;
import dev.slipway.reconciler.source.SourceSecretName;
import dev.slipway.reconciler.source.chart.ChartRepositories;
import dev.slipway.reconciler.source.git.CommitTree;
import dev.slipway.reconciler.source.git.GitRepository;
import dev.slipway.reconciler.status.SourceReason;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Renders what has been fetched: a folder of a commit, or a packed chart. */
final class FolderRenderer implements AutoCloseable {

  /** A path of a commit, for one attempt at a rendering. */
  record Folder(CommitTree.Checkout checkout, String path, Dependencies dependencies) {
    <T> T read(BiFunction<CommitTree, CommitTree.Entry, T> reading) {
      return checkout
          .repository()
          .read(
              checkout.commit(),
              dependencies,
              tree -> reading.apply(tree, SourceLayout.top(tree, path)));
    }

    boolean matches(CommitTree.Reads reads) {
      return checkout
          .repository()
          .read(checkout.commit(), dependencies, tree -> tree.matches(reads));
    }
  }

  /** What the spec changes in the objects of a folder. */
  private record Changes(
      @Nullable Kustomize kustomize, @Nullable Substitute substitute, List<Exclusion> exclude) {
    static final Changes NONE = new Changes(null, null, List.of());
  }

  /** {@code tenant} is empty unless the spec names further Secrets. */
  private record FileInputs(
      GitRepository repository,
      String path,
      SourceLayout layout,
      Changes changes,
      List<ApplicationSpec.Remote> remotes,
      String tenant,
      AgeKeys keys,
      SecretInputs secrets) {}

  private record FilesAt(
      FileInputs inputs,
      String commit,
      Map<Dependencies.Dependency, Optional<Record>> dependencies) {}

  private final ManagementCluster management;
  private final SourcePrograms programs;
  private final RenderCache renders = new RenderCache();
  private final SharedCharts sharedCharts = new SharedCharts();

  // The pools bound the memory of renderings in progress. There are two, so that a slow program
  // holds up no plain tree. No download holds a thread of either.
  final FairPool readers = FairPool.forRendering("source");
  private final FairPool runners = FairPool.forRendering("render");

  /** For calls to a cluster. */
  final ExecutorService callers = Executors.newCachedThreadPool(Threads.named("source-call"));

  FolderRenderer(SourcePrograms programs, ManagementCluster management) {
    this.management = management;
    this.programs = programs;
    PrivateFolder.sweep(programs.folder());
  }

  @Override
  public void close() {
    readers.close();
    runners.close();
    callers.shutdownNow();
  }

  /** Call it on a thread of {@link #readers}. */
  CompletableFuture<RenderCache.Render> render(RenderRequest request, Folder folder) {
    Git git = request.git();
    SourceLayout layout =
        folder.read((tree, top) -> SourceLayout.of(tree, top, git.chart() != null));
    if (layout == SourceLayout.CHART) {
      if (git.kustomize() != null) {
        throw new SourceException(
            SourceReason.INVALID_SOURCE,
            "kustomize is set, but the path " + git.path() + " holds a chart",
            "Check the path, or remove kustomize from spec.source.");
      }
      return CompletableFuture.supplyAsync(() -> renderChart(request, folder), callers);
    }
    if (git.chart() != null) {
      throw new SourceException(
          SourceReason.INVALID_SOURCE,
          "spec.source.git.chart is set, but the path " + git.path() + " holds no Chart.yaml",
          "Check spec.source.git.path, or remove spec.source.git.chart.");
    }
    ApplicationSpec spec = request.spec();
    SourceSecretName keys = request.secret(git.decryptionSecretRef(), "decryptionSecretRef");
    Supplier<FileInputs> inputs =
        () ->
            new FileInputs(
                folder.checkout().repository(),
                folder.path(),
                layout,
                new Changes(git.kustomize(), spec.substitute(), spec.exclusions()),
                git.remotes(),
                git.remotes().isEmpty() ? "" : request.application().namespace(),
                keys == null ? AgeKeys.NONE : AgeKeys.of(keys.read(management)),
                SecretInputs.read(request, List.of(), management));
    return keys == null && spec.substitute() == null
        ? CompletableFuture.completedFuture(renderFiles(request, folder, inputs.get()))
        : CompletableFuture.supplyAsync(inputs, callers)
            .thenApplyAsync(
                read -> renderFiles(request, folder, read),
                readers.of(request.handle().namespace()));
  }

  /** Call it on a thread of {@link #callers}. */
  RenderCache.Render renderArchive(
      RenderRequest request, ChartRepositories.Archive archive, Map<String, String> valuesFiles) {
    ApplicationSpec.Helm helm = requireNonNull(request.spec().source().helm());
    ApplicationChart render =
        new ApplicationChart(
            request,
            programs,
            List.of(archive.digest(), Digests.of(List.copyOf(valuesFiles.values()))),
            helm.releaseName(),
            helm.values(),
            SecretInputs.read(request, helm.valuesFrom(), management));
    return sharedCharts.render(
        render,
        none -> true,
        archive.digest(),
        callers,
        () ->
            request
                .handle()
                .run(
                    runners,
                    () -> render.render(archive.path(), valuesFiles, CommitTree.Reads.NONE)));
  }

  /** A digest of the files of a chart; empty if the folder is none. */
  Optional<String> chartFiles(RenderRequest request, Folder folder) {
    Chart chart = request.git().chart();
    return folder.read(
        (tree, top) -> {
          if (SourceLayout.of(tree, top, chart != null) != SourceLayout.CHART) {
            return Optional.empty();
          }
          try (PrivateFolder scratch = programs.scratch()) {
            var unused =
                GitChartCopier.copy(
                    tree,
                    top,
                    chart == null ? List.of() : chart.valuesFiles(),
                    programs,
                    folder.dependencies(),
                    scratch);
          }
          return Optional.of(Digests.of(List.of(tree.reads().asked(), tree.reads().contents())));
        });
  }

  private RenderCache.Render renderFiles(RenderRequest request, Folder folder, FileInputs inputs) {
    Optional<RenderedSource> unchanged =
        request
            .previousFrom(inputs)
            .filter(
                last ->
                    folder.matches(last.reads())
                        && folder.dependencies().stillGive(last.dependencies()));
    if (unchanged.isPresent()) {
      return RenderCache.Render.of(unchanged.get());
    }
    boolean plain =
        inputs.layout() == SourceLayout.PLAIN
            && inputs.changes().kustomize() == null
            && inputs.changes().substitute() == null
            && folder
                .read((tree, top) -> PlainManifestReader.list(tree, top, programs.limits()))
                .stream()
                .noneMatch(CommitTree.Entry::isFolder);
    return renders.of(
        new FilesAt(inputs, folder.checkout().commit(), folder.dependencies().fetched()),
        request.handle(),
        plain && inputs.keys().equals(AgeKeys.NONE) ? readers : runners,
        () ->
            folder.read((tree, top) -> readFiles(tree, top, inputs, plain, folder.dependencies())));
  }

  private RenderedSource readFiles(
      CommitTree tree,
      CommitTree.Entry top,
      FileInputs inputs,
      boolean plain,
      Dependencies dependencies) {
    Changes changes = inputs.changes();
    Sops sops = new Sops(programs, inputs.keys());
    ManifestParser parser = new ManifestParser(programs.limits(), changes.exclude());
    PostBuild postBuild =
        new PostBuild(parser, changes.substitute(), inputs.secrets(), programs.limits());
    List<Object> besidesFiles = new ArrayList<>();
    if (plain) {
      PlainManifestReader.read(tree, top, sops, programs.limits(), parser);
    } else {
      KustomizeRenderer.Output output =
          KustomizeRenderer.render(
              tree, top, inputs.layout(), changes.kustomize(), sops, programs, dependencies);
      postBuild.add(output.objects, sops.hasDecrypted());
      besidesFiles.addAll(output.remoteContents);
    }
    if (!changes.equals(Changes.NONE)) {
      besidesFiles.add(changes);
      besidesFiles.add(List.of(inputs.secrets().salt(), new TreeSet<>(postBuild.secrets())));
    }
    List<Manifest> manifests = parser.list();
    // A digest of a Secret's values must not be stored, so what they are made from stands for them.
    boolean secrets = manifests.stream().anyMatch(manifest -> manifest.secretValues() != null);
    CommitTree.Reads reads = tree.reads();
    List<Object> parts =
        new ArrayList<>(
            List.of(
                manifests.stream().map(Manifest::digest).sorted().toList(),
                secrets ? reads.contents() : ""));
    parts.addAll(secrets ? besidesFiles : List.of());
    return new RenderedSource(
        inputs,
        reads,
        dependencies.used(),
        null,
        manifests,
        Digests.of(parts),
        null,
        postBuild.secrets());
  }

  private RenderCache.Render renderChart(RenderRequest request, Folder folder) {
    Chart chart =
        requireNonNullElse(
            request.git().chart(), new Chart(null, List.of(), List.of(), Json.object()));
    ApplicationChart render =
        new ApplicationChart(
            request,
            programs,
            List.of(
                folder.checkout().repository(),
                folder.path(),
                chart.valuesFiles(),
                request.git().remotes()),
            chart.releaseName(),
            chart.values(),
            SecretInputs.read(request, chart.valuesFrom(), management));
    BiFunction<CommitTree, CommitTree.Entry, RenderedSource> copyAndRender =
        (tree, top) -> {
          try (PrivateFolder scratch = programs.scratch()) {
            GitChartCopier.Copy copy =
                GitChartCopier.copy(
                    tree, top, chart.valuesFiles(), programs, folder.dependencies(), scratch);
            return render.render(copy.chart(), copy.valuesFiles(), tree.reads());
          }
        };
    return sharedCharts.render(
        render,
        folder::matches,
        folder.checkout().commit(),
        callers,
        () -> request.handle().run(runners, () -> folder.read(copyAndRender)));
  }
}
