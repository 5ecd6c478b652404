package dev.slipway.model.kinds.cluster;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Default;
import dev.slipway.model.Field;
import dev.slipway.model.SetOnce;
import dev.slipway.model.Spec;
import dev.slipway.model.kinds.host.HostSelector;
import dev.slipway.model.kinds.host.Image;
import dev.slipway.model.kinds.host.RootDisk;
import dev.slipway.model.kinds.network.HostNetwork;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a pool's members are made of. A field that is left out follows the Cluster. All are
 * immutable, so that a template's name says what a member runs.
 *
 * @param talosVersion the Talos that members run
 * @param installerImage what installs and upgrades Talos
 * @param extraPatches strategic patches for each member
 * @param hostNetwork takes the place of the Cluster's
 */
public record MachineTemplateSpec(
    @SetOnce @Default("{}") HostSelector hostSelector,
    @SetOnce @Nullable RootDisk rootDisk,
    @SetOnce @Nullable String talosVersion,
    @SetOnce @Nullable Image talosImage,
    @SetOnce @Nullable String installerImage,
    @SetOnce @Nullable TalosConfig talosConfig,
    @SetOnce List<JsonNode> extraPatches,
    @SetOnce @Nullable HostNetwork hostNetwork)
    implements Spec {
  @Override
  public void check(Field spec) {
    hostSelector.check(spec.at("hostSelector"));
    if (rootDisk != null) {
      rootDisk.check(spec.at("rootDisk"));
      spec.at("rootDisk")
          .require(
              talosImage == null || talosImage.format() != Image.Format.LIVE_ISO,
              "cannot be used with a live-iso image: patch machine.install.diskSelector");
    }
    if (talosVersion != null) {
      spec.at("talosVersion")
          .require(
              ClusterSpec.TALOS_VERSION.matcher(talosVersion).matches()
                  && TalosRelease.of(talosVersion).isPresent(),
              "must look like v1.12 or v1.12.6, and be of one of the releases "
                  + Arrays.stream(TalosRelease.values())
                      .map(TalosRelease::minor)
                      .collect(joining(", ")));
    }
    if (talosImage != null) {
      talosImage.check(spec.at("talosImage"));
    }
    if (installerImage != null) {
      InstallerImages.check(installerImage, talosVersion, spec.at("installerImage"));
    }
    if (talosConfig != null) {
      talosConfig.check(MachineSpec.Role.WORKER, spec.at("talosConfig"));
    }
    if (hostNetwork != null) {
      hostNetwork.check(false, spec.at("hostNetwork"));
    }
    spec.at("extraPatches").each(extraPatches, TalosConfig::checkStrategic);
  }

  @Override
  public Optional<String> cluster(String resourceName) {
    return Optional.empty();
  }
}
