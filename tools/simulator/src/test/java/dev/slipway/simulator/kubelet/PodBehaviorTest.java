package dev.slipway.simulator.kubelet;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PodBehaviorTest {
  private static final Instant NOW = Instant.EPOCH.plusSeconds(10);
  private static final PodBehavior.Facts ALL_WELL =
      new PodBehavior.Facts(true, Optional.empty(), NOW);

  @Test
  void onlyAHostNetworkPodStartsBeforeTheCni() {
    PodBehavior.Facts noNetwork = new PodBehavior.Facts(false, Optional.empty(), NOW);
    Pod pod = pod("Pending", "Always", "web:1");

    assertThat(PodBehavior.decide(pod, noNetwork)).isInstanceOf(PodBehavior.Waiting.class);
    pod.getSpec().setHostNetwork(true);
    assertThat(PodBehavior.decide(pod, noNetwork)).isEqualTo(new PodBehavior.Running(false));
  }

  @Test
  void waitsForAMissingSecret() {
    assertThat(
            PodBehavior.decide(
                pod("Pending", "Always", "web:1"),
                new PodBehavior.Facts(true, Optional.of("secret \"db\""), NOW)))
        .isEqualTo(
            new PodBehavior.Waiting("CreateContainerConfigError", "secret \"db\" not found"));
  }

  @Test
  void theEndOfTheTagDecidesAndTheRestOfTheNameDoesNot() {
    assertThat(running("Always", "web:1-never-ready")).isEqualTo(new PodBehavior.Running(false));
    assertThat(running("Always", "web:crash")).isEqualTo(new PodBehavior.Crashing(4));
    assertThat(running("Always", "web:1-no-such-image")).isInstanceOf(PodBehavior.Waiting.class);
    assertThat(running("Always", "example.com:5000/will-crash"))
        .isEqualTo(new PodBehavior.Running(true));
  }

  @Test
  void aJobsPodRunsToItsEnd() {
    assertThat(running("OnFailure", "job:1")).isEqualTo(new PodBehavior.Exited(0));
    assertThat(running("Never", "job:1-crash")).isEqualTo(new PodBehavior.Exited(1));
  }

  private static PodBehavior.State running(String restartPolicy, String image) {
    return PodBehavior.decide(pod("Running", restartPolicy, image), ALL_WELL);
  }

  private static Pod pod(String phase, String restartPolicy, String image) {
    return new PodBuilder()
        .withNewSpec()
        .withRestartPolicy(restartPolicy)
        .addNewContainer()
        .withImage(image)
        .endContainer()
        .endSpec()
        .withNewStatus()
        .withPhase(phase)
        .withStartTime(Instant.EPOCH.toString())
        .endStatus()
        .build();
  }
}
