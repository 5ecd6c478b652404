package dev.slipway.reconciler.state;

import static java.util.stream.Collectors.toSet;

import dev.slipway.reconciler.render.ChartInstallState;
import dev.slipway.reconciler.render.Rendering;
import dev.slipway.reconciler.render.manifest.Hook;
import dev.slipway.reconciler.render.manifest.Manifest;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.Objects;
import java.util.Set;

/**
 * What is stored of the rendering that is being synced.
 *
 * @param occasion which of Helm's hooks are due for it
 * @param installedAs see {@link ChartInstallState}
 * @param renewal the {@code sync --regenerate} that it was rendered for, maybe not the latest
 * @param recorded whether it is the newest entry of the history
 * @param inherited whether release 0.1.0 applied it
 * @param deleteHooks the deletion phases whose hooks have yet to run
 */
@RecordBuilder
public record StoredRendering(
    String digest,
    Hook.Occasion occasion,
    String installedAs,
    String renewal,
    boolean recorded,
    boolean inherited,
    Set<Hook.Phase> deleteHooks)
    implements StoredRenderingBuilder.With {

  boolean isOf(Rendering rendering) {
    return digest.equals(rendering.digest()) && renewal.equals(renewalOf(rendering));
  }

  static String renewalOf(Rendering rendering) {
    return rendering.chart() == null ? "" : rendering.chart().renewal();
  }

  static Set<Hook.Phase> deleteHooksOf(Rendering rendering) {
    return rendering.manifests().stream()
        .map(Manifest::hook)
        .filter(Objects::nonNull)
        .flatMap(hook -> hook.occasions().keySet().stream())
        .filter(Hook.Phase::isOfDeletion)
        .collect(toSet());
  }

  /** As it is once all its objects are applied. */
  StoredRendering delivered() {
    boolean install = occasion == Hook.Occasion.INSTALL || installedAs.equals(digest);
    return withInstalledAs(install ? digest : ChartInstallState.UPGRADED).withRecorded(true);
  }
}
