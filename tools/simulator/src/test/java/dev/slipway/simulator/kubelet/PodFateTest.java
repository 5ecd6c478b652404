package dev.slipway.simulator.kubelet;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PodFateTest {
  private static final Instant NOW = Instant.EPOCH.plusSeconds(10);
  private static final PodFate.Facts ALL_WELL = new PodFate.Facts(true, Optional.empty(), NOW);

  @Test
  void onlyAHostNetworkPodStartsBeforeTheCni() {
    PodFate.Facts noNetwork = new PodFate.Facts(false, Optional.empty(), NOW);
    Pod pod = pod("Pending", "Always", "web:1");

    assertThat(PodFate.decide(pod, noNetwork)).isInstanceOf(PodFate.Waiting.class);
    pod.getSpec().setHostNetwork(true);
    assertThat(PodFate.decide(pod, noNetwork)).isEqualTo(new PodFate.Running(false));
  }

  @Test
  void waitsForAMissingSecret() {
    assertThat(
            PodFate.decide(
                pod("Pending", "Always", "web:1"),
                new PodFate.Facts(true, Optional.of("secret db"), NOW)))
        .isEqualTo(new PodFate.Waiting("CreateContainerConfigError", "secret db not found"));
  }

  @Test
  void theEndOfTheTagDecidesAndTheRestOfTheNameDoesNot() {
    assertThat(running("Always", "web:1-never-ready")).isEqualTo(new PodFate.Running(false));
    assertThat(running("Always", "web:crash")).isEqualTo(new PodFate.Crashing(4));
    assertThat(running("Always", "web:1-no-such-image")).isInstanceOf(PodFate.Waiting.class);
    assertThat(running("Always", "example.com:5000/will-crash"))
        .isEqualTo(new PodFate.Running(true));
  }

  @Test
  void aJobsPodRunsToItsEnd() {
    assertThat(running("OnFailure", "job:1")).isEqualTo(new PodFate.Exited(0));
    assertThat(running("Never", "job:1-crash")).isEqualTo(new PodFate.Exited(1));
  }

  private static PodFate.Fate running(String restartPolicy, String image) {
    return PodFate.decide(pod("Running", restartPolicy, image), ALL_WELL);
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
