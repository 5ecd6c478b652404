package dev.slipway.common.startup;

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
class ReadinessCheck implements HealthCheck {
  private final ServiceStarter chassis;

  ReadinessCheck(ServiceStarter chassis) {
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
