package dev.slipway.gateway.console.view;

import dev.slipway.model.Json;
import dev.slipway.model.kinds.application.ApplicationStatus.HealthState;
import io.quarkus.qute.TemplateExtension;

/** How the templates show the health of an Application's objects and Pods. */
@TemplateExtension
public final class ObjectHealthText {
  private ObjectHealthText() {}

  static String label(HealthState health) {
    return Json.tree(health).asText();
  }

  static BadgeColor color(HealthState health) {
    return switch (health) {
      case HEALTHY -> BadgeColor.GOOD;
      case PROGRESSING -> BadgeColor.BUSY;
      case MISSING, DEGRADED -> BadgeColor.BAD;
      case SUSPENDED, UNKNOWN -> BadgeColor.IDLE;
    };
  }

  static boolean troubled(HealthState health) {
    return color(health) == BadgeColor.BAD || color(health) == BadgeColor.BUSY;
  }
}
