package dev.slipway.reconciler;

import dev.slipway.common.config.ServiceConfig;
import dev.slipway.process.ReadLimits;
import dev.slipway.reconciler.source.SourceLimits;
import dev.slipway.reconciler.source.SourceSettings;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import java.util.Optional;

/** The programs that render sources, each a path or a name on PATH, and how much they may yield. */
@ConfigMapping(prefix = "slipway")
public interface SourcesConfig {
  /** The helm program: a path, or a name on PATH. */
  @WithDefault("helm")
  String helm();

  /** The kustomize program: a path, or a name on PATH. */
  @WithDefault("kustomize")
  String kustomize();

  /** The sops program: a path, or a name on PATH. */
  @WithDefault("sops")
  String sops();

  /** How many objects one Application may declare. */
  @WithName("limits.rendered-objects")
  Optional<Integer> renderedObjects();

  /** The total size of the objects that one Application may declare. */
  @WithName("limits.rendered-bytes")
  Optional<Integer> renderedBytes();

  default SourceSettings settings(ServiceConfig service) {
    return new SourceSettings(
        service.workDir(),
        service.allowFileSources(),
        helm(),
        kustomize(),
        sops(),
        new SourceLimits(
            renderedObjects().orElse(SourceLimits.DEFAULT.objects()),
            renderedBytes().orElse(SourceLimits.DEFAULT.bytes())),
        ReadLimits.fromEnvironment());
  }
}
