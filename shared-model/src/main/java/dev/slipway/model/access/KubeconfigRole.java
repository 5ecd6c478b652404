package dev.slipway.model.access;

import java.util.Locale;

/** What a kubeconfig may do in its cluster. Each includes those before it. */
public enum KubeconfigRole {
  VIEW(Role.VIEWER, "slipway:view"),
  EDIT(Role.OPERATOR, "slipway:edit"),
  ADMIN(Role.ADMIN, "system:masters");

  private final Role needs;
  private final String group;

  KubeconfigRole(Role needs, String group) {
    this.needs = needs;
    this.group = group;
  }

  /** The role that its holder must have in the Cluster's namespace. */
  public Role needs() {
    return needs;
  }

  /** The group in its certificate. */
  public String group() {
    return group;
  }

  public String wireName() {
    return name().toLowerCase(Locale.ROOT);
  }
}
