package dev.slipway.chaos.workload;

import dev.slipway.chaos.evidence.UserEvent;
import dev.slipway.chaos.site.Eventually;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Releases versions through canaries, good and bad ones in turn.
 *
 * @param measured false for a policy whose metric does not exist, so that no version can pass
 */
record CanaryScenario(ScenarioRepository repository, boolean measured) implements UserScenario {

  @Override
  public void begin() {
    String name = repository.name();
    String application = repository.create("promotion: {policyRef: " + name + "}");
    commit(image("0"));
    String metric = measured ? "http_requests_total" : "never_reported_total";
    user()
        .apply(
            application
                + "---\n"
                + ChaosUser.template("policy.yaml", Map.of("NAME", name, "METRIC", metric)));
  }

  @Override
  public void round(int number) {
    if (number == 1) {
      user().awaitReady(key());
    }
    if (!measured) {
      user().journal().add(new UserEvent.NeverReady(key()));
      releaseUnproven(image(String.valueOf(number)));
      return;
    }
    releaseUnproven(image(number + "-errors"));
    String image = image(String.valueOf(number));
    // An outage can outlast the policy's deadline. A new commit is a new attempt.
    Eventually.until(
        image + " to be promoted", () -> outcomeOf(commit(image)) == RolloutStatus.Result.PROMOTED);
    ClusterAwait.await(
        user(),
        image + " to run alone",
        cluster ->
            cluster.apps().deployments().inNamespace(repository.name()).list().getItems().stream()
                .map(
                    each ->
                        each.getSpec().getTemplate().getSpec().getContainers().get(0).getImage())
                .toList()
                .equals(List.of(image)));
  }

  private void releaseUnproven(String image) {
    user().journal().add(new UserEvent.Unproven(image));
    outcomeOf(commit(image));
  }

  private RolloutStatus.Result outcomeOf(String revision) {
    return Eventually.untilPresent(
        "the Rollout of " + revision + " to end",
        () ->
            user().gateways().list(Kinds.ROLLOUT).stream()
                .filter(each -> each.spec().path("canaryRevision").asText().equals(revision))
                .flatMap(
                    each ->
                        Optional.ofNullable(Kinds.ROLLOUT.readDetails(each.status()).outcome())
                            .stream())
                .map(RolloutStatus.Outcome::result)
                .findFirst());
  }

  private String commit(String image) {
    return repository.commit(
        ChaosUser.template("web.yaml", Map.of("IMAGE", image)),
        List.of(ApplyRef.of("Deployment", "apps", repository.name(), "web")));
  }

  private String image(String tag) {
    return "images.example.com/" + repository.name() + "/web:" + tag;
  }

  private ResourceKey key() {
    return ChaosUser.key(Kinds.APPLICATION, repository.name());
  }

  private ChaosUser user() {
    return repository.user();
  }
}
