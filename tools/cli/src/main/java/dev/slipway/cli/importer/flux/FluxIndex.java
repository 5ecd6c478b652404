package dev.slipway.cli.importer.flux;

import dev.slipway.cli.importer.DeclaredObject;
import dev.slipway.cli.importer.NotConvertible;
import dev.slipway.cli.importer.TrackedFields;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The objects that the repository has declared so far, for references to find. */
final class FluxIndex {
  static final String SYSTEM = "flux-system";
  static final String KUSTOMIZE = "kustomize.toolkit.fluxcd.io";
  static final String HELM = "helm.toolkit.fluxcd.io";

  private final Map<String, DeclaredObject> objects = new LinkedHashMap<>();

  static boolean isOfFluxApi(String group) {
    return group.endsWith(".fluxcd.io") || group.equals("fluxcd.controlplane.io");
  }

  static String namespaceOf(DeclaredObject object) {
    return object.namespace().isEmpty() ? SYSTEM : object.namespace();
  }

  static String keyOf(DeclaredObject object) {
    return DeclaredObject.title(object.kind(), namespaceOf(object), object.name());
  }

  /** The key of what a reference names. Its kind may be implied, and its namespace the holder's. */
  static String keyOf(TrackedFields reference, String kind, DeclaredObject holder) {
    reference.skip("apiVersion");
    return DeclaredObject.title(
        reference.text("kind", kind),
        reference.text("namespace", namespaceOf(holder)),
        reference.text("name"));
  }

  void add(DeclaredObject object) {
    if (object.group().isEmpty() || isOfFluxApi(object.group())) {
      objects.put(keyOf(object), object);
    }
  }

  Optional<DeclaredObject> find(String key) {
    return Optional.ofNullable(objects.get(key));
  }

  DeclaredObject require(String key) {
    return find(key)
        .orElseThrow(
            () ->
                new NotConvertible(
                    "the repository does not declare "
                        + key
                        + ". Add it to a copy, with flux export, and import that."));
  }

  Stream<DeclaredObject> all(String kind) {
    return objects.values().stream().filter(object -> object.kind().equals(kind));
  }
}
