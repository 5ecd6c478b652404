package dev.slipway.model.kinds;

import java.util.regex.Pattern;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Default;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.NotImplemented;
import dev.slipway.model.SetOnce;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Objects that are kept in step with their source. */
@NotImplemented("promotion")
public record ApplicationSpec(
    @SetOnce String clusterRef,
    @Default("\"default\"") String targetNamespace,
    Source source,
    List<Dependency> dependsOn,
    List<HealthCheck> healthChecks,
    @Default("{}") Sync sync,
    List<IgnoreDifference> ignoreDifferences,
    @Nullable String serviceAccountName)
    implements InCluster {

  /**
   * On a Secret of an inline source: the gateway has moved the object into the management cluster's
   * Secret of this name, as JSON under {@link #MOVED_OBJECT_KEY}.
   */
  public static final String MOVED_TO_ANNOTATION = "slipway.dev/moved-to";

  public static final String MOVED_OBJECT_KEY = "object";

  /** Where the objects come from. */
  @NotImplemented("helm")
  public record Source(@Nullable Git git, List<ObjectNode> inline) {
    void check(Field source) {
      source.require(
          (git == null) != inline.isEmpty(),
          "needs exactly one of git and inline, and inline needs an object");
      if (git != null) {
        git.check(source.at("git"));
      }
      source.at("inline").each(inline, Source::checkObject);
    }

    private static void checkObject(ObjectNode object, Field field) {
      field.at("apiVersion").require(object.path("apiVersion").isTextual(), "is required");
      field.at("kind").require(object.path("kind").isTextual(), "is required");
      field
          .at("metadata")
          .at("name")
          .require(object.at("/metadata/name").isTextual(), "is required");
    }
  }

  /**
   * A folder of a git repository.
   *
   * @param revision a branch, tag or commit; left out, the remote's HEAD
   */
  @NotImplemented("secretRef")
  public record Git(String url, @Nullable String revision, @Default("\".\"") String path) {
    void check(Field git) {
      Formats.url(url, List.of("https", "http", "file"), git.at("url"));
      git.at("revision").require(revision == null || !revision.isBlank(), "must not be empty");
      git.at("path")
          .require(!List.of(path.split("/", -1)).contains(".."), "must stay inside the repository");
    }
  }

  /** A resource of the same namespace that must be Ready first. */
  public record Dependency(String kind, String name) {
    void check(Field dependency) {
      dependency
          .at("kind")
          .require(
              Kinds.named(kind).isPresent(), "must be one of " + String.join(", ", Kinds.names()));
      Formats.objectName(name, dependency.at("name"));
    }
  }

  /**
   * How the objects are kept in step.
   *
   * @param interval how often git is asked
   * @param timeout how long a wave has to become healthy
   */
  public record Sync(
      @Default("true") boolean prune,
      @Default("true") boolean selfHeal,
      @Default("\"1m\"") Duration interval,
      @Default("\"10m\"") Duration timeout,
      @Default("{}") PruneLimit pruneLimit) {
    void check(Field sync) {
      sync.at("interval")
          .require(interval.compareTo(Duration.ofSeconds(1)) >= 0, "must be at least 1s");
      Formats.positive(timeout, sync.at("timeout"));
      pruneLimit.check(sync.at("pruneLimit"));
    }
  }

  /**
   * A prune of more than {@code percent} of the objects, and more than {@code above} of them, waits
   * for approval.
   */
  public record PruneLimit(@Default("50") int percent, @Default("10") int above) {
    void check(Field limit) {
      limit.at("percent").require(percent >= 0 && percent <= 100, "must be from 0 to 100");
      limit.at("above").require(above >= 0, "must not be negative");
    }
  }

  /** Fields that keep their live value. What is left out of the selection matches every object. */
  public record IgnoreDifference(
      @Nullable String group,
      String kind,
      @Nullable String namespace,
      @Nullable String name,
      List<String> jsonPointers) {
    private static final Pattern POINTER = Pattern.compile("/(?!.*~(?![01])).+");
    private static final Pattern IDENTITY =
        Pattern.compile("/(apiVersion|kind|metadata(/(name|namespace|uid|resourceVersion|managedFields)(/.*)?)?)");

    void check(Field rule) {
      rule.at("kind").require(kind.matches("[A-Z][A-Za-z0-9-]*"), "must be a kind, such as Deployment");
      rule.at("jsonPointers").require(!jsonPointers.isEmpty(), "needs a pointer");
      rule.at("jsonPointers")
          .each(
              jsonPointers,
              (pointer, field) -> {
                field.require(POINTER.matcher(pointer).matches(), "must be a JSON pointer, such as /spec/replicas");
                field.require(!IDENTITY.matcher(pointer).matches(), "must not name the object's identity");
              });
    }
  }

  @Override
  public void check(Field spec) {
    Formats.name(clusterRef, spec.at("clusterRef"));
    Formats.namespace(targetNamespace, spec.at("targetNamespace"));
    source.check(spec.at("source"));
    HealthCheck.check(healthChecks, spec.at("healthChecks"));
    spec.at("dependsOn").each(dependsOn, Dependency::check);
    sync.check(spec.at("sync"));
    spec.at("ignoreDifferences").each(ignoreDifferences, IgnoreDifference::check);
    if (serviceAccountName != null) {
      Formats.objectName(serviceAccountName, spec.at("serviceAccountName"));
    }
  }
}
