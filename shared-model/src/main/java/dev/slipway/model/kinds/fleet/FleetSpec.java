package dev.slipway.model.kinds.fleet;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.CountOrShare;
import dev.slipway.model.Default;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.Spec;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.host.LabelRequirement;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Versions, add-ons and applications for many clusters, which get each change stage by stage.
 *
 * @param clusterSelector the Clusters and ExternalClusters of this namespace that it covers
 * @param values for the placeholders; a cluster's own values win
 * @param versions for the Clusters whose {@code versionsFrom} names this Fleet
 * @param addonSet an AddonSet's spec, without {@code clusterRef}
 * @param applications each an Application's spec, with a {@code name} and without {@code
 *     clusterRef}
 * @param promotion left out, there is one stage, which passes when its clusters are healthy
 */
@RecordBuilder
public record FleetSpec(
    Selector clusterSelector,
    @Default("{}") ObjectNode values,
    @Nullable Versions versions,
    @Nullable ObjectNode addonSet,
    List<ObjectNode> applications,
    @Default("{}") Promotion promotion)
    implements Spec, FleetSpecBuilder.With {

  /** On each child, with the Fleet's name. */
  public static final String FLEET_LABEL = "slipway.dev/fleet";

  /** On a child Application, with its name in the Fleet. */
  public static final String APPLICATION_LABEL = "slipway.dev/fleet-application";

  private static final int MOST_APPLICATIONS = 100;
  private static final int MOST_STAGES = 20;

  /**
   * Selects resources by their labels. An empty one selects all.
   *
   * @param matchLabels labels that a resource must have
   * @param matchExpressions rules that its labels must meet
   */
  public record Selector(Map<String, String> matchLabels, List<LabelRequirement> matchExpressions) {
    public boolean matches(Map<String, String> labels) {
      return labels.entrySet().containsAll(matchLabels.entrySet())
          && matchExpressions.stream().allMatch(rule -> rule.isMetBy(labels));
    }

    public void check(Field selector) {
      Formats.labels(matchLabels, selector.at("matchLabels"));
      selector.at("matchExpressions").each(matchExpressions, LabelRequirement::check);
    }
  }

  /**
   * The least that the clusters are to run.
   *
   * @param talosVersion such as {@code v1.12.6}
   * @param kubernetesVersion such as {@code v1.34.3}
   */
  public record Versions(@Nullable String talosVersion, @Nullable String kubernetesVersion) {
    public void check(Field versions) {
      versions.require(
          talosVersion != null || kubernetesVersion != null,
          "needs talosVersion, kubernetesVersion or both");
      ClusterSpec.checkVersions(talosVersion, kubernetesVersion, versions);
    }
  }

  /**
   * How a release spreads.
   *
   * @param policyRef a PromotionPolicy, whose objectives judge each stage's changed clusters
   *     together
   * @param stages in their order. A cluster is in the first that matches, and the last takes the
   *     rest.
   */
  public record Promotion(
      @Nullable String policyRef,
      List<Stage> stages,
      @Default("\"rollback\"") OnFailure onFailure) {}

  /** What happens to the clusters that took a release that fails. Their versions always stay. */
  public enum OnFailure {
    @JsonProperty("rollback")
    ROLLBACK,
    @JsonProperty("hold")
    HOLD
  }

  /**
   * Clusters that take a release together.
   *
   * @param name its name in the status
   * @param matchLabels the labels of its clusters; the last stage has none
   * @param duration how long its clusters run a release before the stage can pass
   * @param approval a release waits for {@code slipway approve} before it enters this stage
   * @param maxConcurrent how many clusters change at once: a number, or a share such as {@code
   *     10%}. Left out, all.
   * @param maxAbsent how many clusters may be passed over because they are unreachable or held: a
   *     number or a share. Left out, none.
   */
  public record Stage(
      String name,
      Map<String, String> matchLabels,
      @Nullable Duration duration,
      @Default("false") boolean approval,
      @Nullable JsonNode maxConcurrent,
      @Nullable JsonNode maxAbsent) {

    public int concurrentOf(int clusters) {
      return Math.max(1, CountOrShare.of(maxConcurrent, clusters).orElse(clusters));
    }

    public int absentOf(int clusters) {
      return CountOrShare.of(maxAbsent, clusters).orElse(0);
    }

    void check(boolean last, Field stage) {
      Formats.name(name, stage.at("name"));
      Formats.labels(matchLabels, stage.at("matchLabels"));
      stage
          .at("matchLabels")
          .require(
              matchLabels.isEmpty() == last,
              last
                  ? "must be left out in the last stage, which takes all other clusters"
                  : "is required in every stage but the last");
      CountOrShare.check(maxConcurrent, 1, stage.at("maxConcurrent"));
      CountOrShare.check(maxAbsent, 0, stage.at("maxAbsent"));
    }
  }

  /** What a release freezes of the spec. */
  public FleetTemplate template() {
    return new FleetTemplate(values, versions, addonSet, applications);
  }

  public List<Stage> stages() {
    return promotion.stages().isEmpty()
        ? List.of(new Stage("all", Map.of(), null, false, null, null))
        : promotion.stages();
  }

  public Stage stageOf(Map<String, String> labels) {
    return stages().stream()
        .filter(stage -> labels.entrySet().containsAll(stage.matchLabels().entrySet()))
        .findFirst()
        .orElseThrow();
  }

  @Override
  public void check(Field spec) {
    clusterSelector.check(spec.at("clusterSelector"));
    spec.require(
        versions != null || addonSet != null || !applications.isEmpty(),
        "needs versions, an addonSet or applications");
    spec.at("applications")
        .require(applications.size() <= MOST_APPLICATIONS, "takes at most " + MOST_APPLICATIONS);
    Set<String> applicationNames = new HashSet<>();
    spec.at("applications")
        .each(
            applications,
            (application, field) -> {
              String name = FleetTemplate.nameOf(application);
              Formats.dnsName(name, 53, field.at("name"));
              field.at("name").require(applicationNames.add(name), "is used twice");
            });
    if (promotion.policyRef() != null) {
      Formats.name(promotion.policyRef(), spec.at("promotion").at("policyRef"));
    }
    List<Stage> stages = promotion.stages();
    Field list = spec.at("promotion").at("stages");
    list.require(stages.size() <= MOST_STAGES, "takes at most " + MOST_STAGES);
    Set<String> stageNames = new HashSet<>();
    for (int i = 0; i < stages.size(); i++) {
      stages.get(i).check(i == stages.size() - 1, list.at(i));
      list.at(i).at("name").require(stageNames.add(stages.get(i).name()), "is used twice");
    }
  }

  @Override
  public Optional<String> cluster(String resourceName) {
    return Optional.empty();
  }
}
