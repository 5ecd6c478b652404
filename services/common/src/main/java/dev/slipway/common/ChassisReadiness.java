package dev.slipway.common;

import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Optional;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponseBuilder;
import org.eclipse.microprofile.health.Readiness;

/** Ready when every service of the process can work; otherwise says what each waits for. */
@Readiness
@Singleton
class ChassisReadiness implements HealthCheck {
  private final Chassis chassis;

  ChassisReadiness(Chassis chassis) {
    this.chassis = chassis;
  }

  @Override
  public HealthCheckResponse call() {
    Map<String, Optional<String>> troubles = chassis.troubles();
    HealthCheckResponseBuilder response = HealthCheckResponse.named("slipway");
    troubles.forEach((service, trouble) -> response.withData(service, trouble.orElse("ready")));
    return response.status(troubles.values().stream().allMatch(Optional::isEmpty)).build();
  }
}
