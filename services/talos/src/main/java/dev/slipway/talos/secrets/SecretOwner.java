package dev.slipway.talos.secrets;

import dev.slipway.model.Metadata;
import dev.slipway.model.kinds.refs.ObjectRef;

/** The Cluster or Machine that a Secret belongs to. */
public record SecretOwner(String namespace, String name, String uid) {
  public static SecretOwner of(Metadata metadata) {
    return new SecretOwner(metadata.namespace(), metadata.name(), metadata.uid());
  }

  /** The Secret of this owner with this ending to its name. */
  public ObjectRef secret(String ending) {
    return new ObjectRef(name + "-" + ending, namespace);
  }
}
