package dev.slipway.model.kinds.host;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.slipway.model.Default;
import dev.slipway.model.Digests;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import java.util.List;
import java.util.Locale;

/**
 * The OS image that Metal3 writes to a host.
 *
 * @param url where Metal3 fetches it; Talos' openstack image, or its metal ISO for {@code live-iso}
 * @param checksum the image's checksum
 */
public record Image(
    String url,
    String checksum,
    @Default("\"sha256\"") ChecksumType checksumType,
    @Default("\"raw\"") Format format) {

  /** How the checksum was made. */
  public enum ChecksumType {
    SHA256,
    SHA512,
    MD5,
    AUTO;

    @JsonValue
    public String wireName() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** The image's disk format. */
  public enum Format {
    RAW,
    QCOW2,
    LIVE_ISO;

    @JsonValue
    public String wireName() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /** Tells this image from another, in a host's annotation. */
  public String tag() {
    return Digests.of(this).substring(0, 12);
  }

  public void check(Field image) {
    Formats.url(url, List.of("http", "https", "oci", "file"), image.at("url"));
    image.at("checksum").require(!checksum.isBlank(), "must not be empty");
    if (checksum.contains("://")) {
      Formats.url(checksum, List.of("http", "https"), image.at("checksum"));
    }
  }
}
