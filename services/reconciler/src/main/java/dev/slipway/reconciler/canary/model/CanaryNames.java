package dev.slipway.reconciler.canary.model;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.model.Digests;
import dev.slipway.model.kinds.promotion.QueryTemplate;
import java.util.List;

/**
 * The names that one attempt uses. Each contains the attempt's id, so it cannot clash with a user's
 * object or with an earlier attempt's.
 */
public record CanaryNames(String application, String id) {
  private static final int ID_LENGTH = 6;
  private static final int LONGEST_NAME = 63;

  /** Kubernetes cuts the start of a Pod's name to this length, and adds five characters. */
  private static final int POD_PREFIX = 58;

  /** Leaves room in that for a ReplicaSet's hash and two dashes. */
  private static final int LONGEST_UNCUT = POD_PREFIX - 12;

  private static final String GENERATED = "bcdfghjklmnpqrstvwxz2456789";

  public static CanaryNames of(String application, String uid, int attempt) {
    return new CanaryNames(application, Digests.of(List.of(uid, attempt)).substring(0, ID_LENGTH));
  }

  /** A regular expression for the names of a Deployment's Pods. */
  public static String podsOf(String deployment) {
    return deployment.length() <= LONGEST_UNCUT
        ? "%s-[%s]{1,10}-[%s]{5}".formatted(QueryTemplate.literal(deployment), GENERATED, GENERATED)
        : "%s[%s-]{5,16}"
            .formatted(QueryTemplate.literal(cut(deployment + "-", POD_PREFIX)), GENERATED);
  }

  public String rollout() {
    return cut(application, LONGEST_NAME - ID_LENGTH - 1).replaceFirst("[.-]+$", "") + "-" + id;
  }

  /** The canary's own copy of an object. */
  public ObjectId copyOf(ObjectId original) {
    int room = LONGEST_UNCUT - suffix().length();
    String name = original.name();
    String start =
        name.length() <= room
            ? name
            : cut(name, room - ID_LENGTH) + Digests.of(name).substring(0, ID_LENGTH);
    return new ObjectId(original.group(), original.kind(), original.namespace(), start + suffix());
  }

  public boolean made(ObjectId object) {
    return object.name().endsWith(suffix());
  }

  private String suffix() {
    return "-canary-" + id;
  }

  private static String cut(String text, int length) {
    return text.substring(0, Math.min(text.length(), length));
  }
}
