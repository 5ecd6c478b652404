package dev.slipway.model.kinds.fleet;

import dev.slipway.model.Field;
import dev.slipway.model.Spec;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.Exclusion;
import dev.slipway.model.kinds.application.Kustomize;
import dev.slipway.model.kinds.application.Substitute;
import dev.slipway.model.kinds.refs.SourceSecretRef;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A branch or a chart that a Fleet follows. Its Applications are pinned, so the reconciler watches
 * this for them.
 *
 * @param source the repository or the chart, without a path or values
 * @param folders the paths of a git repository that the Fleet uses
 * @param interval how often the server is asked
 * @param syncs rises when a person asks the Fleet to sync
 */
public record FleetSourceSpec(
    ApplicationSpec.Source source, List<Folder> folders, Duration interval, int syncs)
    implements Spec {
  /**
   * A path, with what its rendering depends on.
   *
   * @param valuesFiles those of a chart; without {@code chart}, the files of a {@code valuesGit}
   */
  public record Folder(
      String path,
      @Nullable SourceSecretRef decryptionSecretRef,
      boolean chart,
      List<String> valuesFiles,
      @Nullable Kustomize kustomize,
      @Nullable Substitute substitute,
      List<Exclusion> exclude,
      List<ApplicationSpec.Remote> remotes) {

    public static Folder of(ApplicationSpec application, ApplicationSpec.Git git) {
      ApplicationSpec.Chart chart = git.chart();
      return new Folder(
          git.path(),
          git.decryptionSecretRef(),
          chart != null,
          chart == null ? List.of() : chart.valuesFiles(),
          git.kustomize(),
          chart == null ? application.substitute() : null,
          application.exclusions(),
          git.remotes());
    }

    public static Folder of(ApplicationSpec.ValuesGit values) {
      return new Folder(".", null, false, values.files(), null, null, List.of(), List.of());
    }
  }

  /** It is made from specs that have been checked. */
  @Override
  public void check(Field spec) {}

  @Override
  public Optional<String> cluster(String resourceName) {
    return Optional.empty();
  }
}
