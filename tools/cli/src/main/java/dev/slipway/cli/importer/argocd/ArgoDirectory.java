package dev.slipway.cli.importer.argocd;

import dev.slipway.cli.importer.DeclaredObject;
import dev.slipway.cli.importer.LocalRepository;
import dev.slipway.cli.importer.NotConvertible;
import dev.slipway.cli.importer.Remarks;
import dev.slipway.cli.importer.TrackedFields;
import dev.slipway.model.kinds.application.Exclusion;
import java.util.ArrayList;
import java.util.List;

/**
 * A folder of plain files. Argo CD reads a selection of them, and Slipway reads all, at any depth.
 *
 * @param path the folder, or the one file of it that Argo CD reads
 * @param exclude the objects of the files that only Slipway reads
 */
record ArgoDirectory(String path, List<DeclaredObject> objects, List<Exclusion> exclude) {
  private static final int MOST_EXCLUSIONS = 20;

  static ArgoDirectory read(
      TrackedFields directory, LocalRepository checkout, String folder, Remarks remarks) {
    boolean recurse = directory.flag("recurse");
    String include = directory.text("include", "*");
    String exclude = directory.text("exclude");
    List<String> wanted = new ArrayList<>();
    List<String> others = new ArrayList<>();
    for (String file : checkout.descendants(folder)) {
      String within = LocalRepository.relative(folder, file);
      if (!within.matches(".*\\.(ya?ml|json|jsonnet)") || checkout.isFolder(file)) {
        continue;
      }
      boolean read =
          (recurse || !within.contains("/"))
              && matches(include, within)
              && !matches(exclude, within)
              && !checkout.mentions(file, "+argocd:skip-file-rendering");
      if (read && within.endsWith(".jsonnet")) {
        throw new NotConvertible(
            file
                + " is Jsonnet, which Slipway does not render. Commit the manifests that it makes.");
      }
      if (!within.matches("(.*/)?\\..*")) {
        (read ? wanted : others).add(file);
      } else if (read && checkout.mentions(file, "apiVersion")) {
        remarks.hold("Slipway skips the hidden file " + file + ". Rename it.");
      }
    }
    List<DeclaredObject> objects =
        wanted.stream().flatMap(file -> checkout.documentsIn(file).stream()).toList();
    objects.stream()
        .filter(object -> !isManifest(object))
        .findFirst()
        .ifPresent(
            stray ->
                remarks.hold(
                    stray.file()
                        + " holds something other than manifests, which Slipway refuses there. Move it out of "
                        + folder
                        + "."));
    List<DeclaredObject> manifests = objects.stream().filter(ArgoDirectory::isManifest).toList();
    if (others.isEmpty()) {
      return new ArgoDirectory(folder, manifests, List.of());
    }
    remarks.note(
        "Slipway reads every manifest in %s and below. The spec leaves out what Argo CD does not read today, so mind this when you add files."
            .formatted(folder));
    return wanted.size() == 1
        ? new ArgoDirectory(wanted.get(0), manifests, List.of())
        : new ArgoDirectory(folder, manifests, exclusions(checkout, others, manifests, remarks));
  }

  private static List<Exclusion> exclusions(
      LocalRepository checkout, List<String> files, List<DeclaredObject> wanted, Remarks remarks) {
    try {
      List<DeclaredObject> others =
          files.stream().flatMap(file -> checkout.documentsIn(file).stream()).toList();
      List<Exclusion> rules = others.stream().map(DeclaredObject::identity).distinct().toList();
      if (others.size() <= MOST_EXCLUSIONS
          && rules.size() == others.size()
          && others.stream().allMatch(other -> isManifest(other) && !other.name().isEmpty())
          && rules.stream()
              .noneMatch(
                  rule -> wanted.stream().map(DeclaredObject::json).anyMatch(rule::matches))) {
        return rules;
      }
    } catch (NotConvertible notYaml) {
      // Argo CD never reads that file, so it is no fault of the source.
    }
    remarks.hold(
        "Slipway would also read files that Argo CD does not, such as "
            + files.get(0)
            + ". Add a kustomization that lists the right ones.");
    return List.of();
  }

  private static boolean isManifest(DeclaredObject object) {
    return object.isObject() && !object.group().equals("kustomize.config.k8s.io");
  }

  /** In these patterns a star also matches a slash. */
  private static boolean matches(String glob, String path) {
    return PathPatterns.matches(glob.replaceAll("\\*+", "**"), path);
  }
}
