package dev.slipway.gateway.admission;

import dev.slipway.gateway.access.Caller;
import dev.slipway.model.Action;
import dev.slipway.model.Desired;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Spec;
import dev.slipway.model.access.Grant;
import dev.slipway.model.access.Role;
import dev.slipway.model.admission.ValidDocument.Manifest;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.addon.AddonSetSpec;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.MachineTemplateSpec;
import dev.slipway.model.kinds.fleet.FleetSpec;
import dev.slipway.model.kinds.fleet.FleetTemplate;
import dev.slipway.model.kinds.host.Image;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The writes that need an admin: they can destroy a cluster, or reach beyond a namespace. */
final class AdminRules {
  private AdminRules() {}

  static void checkApply(Caller caller, Manifest manifest, @Nullable Desired before) {
    List<String> granted =
        before == null
            ? List.of()
            : fileUrls(Kinds.named(before.key().kind()).orElseThrow().readSpec(before.spec()));
    if (!granted.containsAll(fileUrls(manifest.spec()))) {
      caller.require(Role.ADMIN, Grant.EVERYWHERE, "naming a file:// URL");
    }
    if (before != null
        && manifest.spec() instanceof ClusterSpec cluster
        && !cluster.deletionProtection()
        && Kinds.CLUSTER.readSpec(before.spec()).deletionProtection()) {
      caller.require(
          Role.ADMIN, manifest.key().namespace(), "turning off a Cluster's deletionProtection");
    }
  }

  /** A spec's file:// URLs. They are read from a disk that all namespaces share. */
  private static List<String> fileUrls(Spec spec) {
    Stream<String> urls = Stream.empty();
    if (spec instanceof ApplicationSpec || spec instanceof AddonSetSpec) {
      urls = FleetTemplate.fileUrlsIn(Json.tree(spec));
    } else if (spec instanceof FleetSpec fleet) {
      urls = fleet.template().fileUrls().stream();
    } else if (spec instanceof ClusterSpec cluster) {
      urls = Stream.of(cluster.talosImage().url());
    } else if (spec instanceof MachineTemplateSpec template) {
      urls = Stream.ofNullable(template.talosImage()).map(Image::url);
    }
    return urls.filter(url -> url.startsWith("file:")).toList();
  }

  static void checkDelete(Caller caller, ResourceKey key) {
    if (key.kind().equals(Kinds.CLUSTER.name())) {
      caller.require(Role.ADMIN, key.namespace(), "deleting a Cluster");
    }
  }

  static void checkAction(Caller caller, ResourceKey key, Action.Verb verb) {
    if (verb == Action.Verb.RESTORE) {
      caller.require(Role.ADMIN, key.namespace(), "restoring a Cluster");
    }
  }
}
