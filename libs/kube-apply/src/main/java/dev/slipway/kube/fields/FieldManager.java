package dev.slipway.kube.fields;

/** The names under which Slipway writes. */
public enum FieldManager {
  APPLICATION("slipway-reconciler"),
  /** For the objects of a release, which Slipway heals as Helm applied them. */
  HELM("helm"),
  /** For the objects that a preset makes beside its releases. */
  ADDON_SET("slipway-addons");

  private final String id;

  FieldManager(String id) {
    this.id = id;
  }

  public String id() {
    return id;
  }

  public ManagedFields fields() {
    return new ManagedFields(this);
  }
}
