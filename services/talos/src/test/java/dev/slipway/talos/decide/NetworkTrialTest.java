package dev.slipway.talos.decide;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NetworkTrialTest {
  @ParameterizedTest
  @CsvSource({
    "true,1,true,WAIT",
    "true,6,true,CONFIRM",
    "true,6,false,WAIT",
    "false,6,true,WAIT",
    "true,58,true,WAIT",
    "true,70,true,GIVE_UP",
    "true,70,false,WAIT"
  })
  void confirmsOnlyOnAnAnswerThatTheNewSettingsMustHaveCarried(
      boolean taken, int seconds, boolean answers, NetworkTrial.Decision decision) {
    assertThat(NetworkTrial.decide(taken, Duration.ofSeconds(seconds), answers))
        .isEqualTo(decision);
  }
}
