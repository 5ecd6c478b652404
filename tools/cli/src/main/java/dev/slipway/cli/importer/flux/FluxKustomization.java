package dev.slipway.cli.importer.flux;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.importer.DeclaredObject;
import dev.slipway.cli.importer.OfflineRenderer;
import dev.slipway.cli.importer.Remarks;
import dev.slipway.cli.importer.TrackedFields;
import java.util.stream.Stream;

/**
 * A Kustomization that was followed.
 *
 * @param parent the key of the one that declares it; empty for the root
 * @param changes its patches and the like, as an Application's {@code kustomize}
 * @param built what its folder declares, with the variables expanded
 */
record FluxKustomization(
    DeclaredObject declared,
    String parent,
    TrackedFields spec,
    Remarks remarks,
    FluxSources.FluxFolder folder,
    ObjectNode changes,
    FluxVariables postBuild,
    OfflineRenderer.BuiltFolder built) {

  String key() {
    return FluxIndex.keyOf(declared);
  }

  /** Holds the spec of one of its objects, if Flux may be running another version of that. */
  void holdIfNotKeptInStep(Remarks child) {
    DeclaredObject object = child.subject();
    boolean skipped =
        Stream.of("/reconcile", "/ssa")
            .map(key -> FluxIndex.KUSTOMIZE + key)
            .flatMap(key -> Stream.of(object.annotation(key), object.label(key)))
            .anyMatch(value -> value.matches("(?i)disabled|ignore|ifNotPresent"));
    if (skipped || spec.flag("suspend")) {
      child.hold(
          "%s does not update it, so the cluster may differ from git. Check it with slipway diff."
              .formatted(declared.title()));
    }
  }

  /** Whether the import has seen all of its objects. */
  boolean isFullyRead() {
    return folder.checkout() != null && built.remotes().isEmpty();
  }
}
