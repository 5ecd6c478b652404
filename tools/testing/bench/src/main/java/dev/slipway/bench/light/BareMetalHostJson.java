package dev.slipway.bench.light;

/** The BareMetalHost CRD and objects of the light servers. */
public final class BareMetalHostJson {
  static final String PATH = "/apis/metal3.io/v1alpha1/namespaces/default/baremetalhosts";

  /** It has no status subresource, so that one write makes a host that is inspected already. */
  public static final String DEFINITION =
      """
      {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
       "metadata": {"name": "baremetalhosts.metal3.io"},
       "spec": {"group": "metal3.io", "scope": "Namespaced",
         "names": {"kind": "BareMetalHost", "plural": "baremetalhosts"},
         "versions": [{"name": "v1alpha1", "served": true, "storage": true, "schema":
           {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}}]}}
      """;

  static final String PROVISIONED =
      """
      {"status": {"poweredOn": true, "provisioning": {"state": "provisioned"}}}
      """;

  private static final String HOST =
      """
      {"apiVersion": "metal3.io/v1alpha1", "kind": "BareMetalHost",
       "metadata": {"name": "%1$s", "labels": {"topology.kubernetes.io/zone": "zone-%3$s"}},
       "spec": {"online": false, "automatedCleaningMode": "metadata",
         "rootDeviceHints": {"serialNumber": "%1$s-a"},
         "bmc": {"address": "ipmi://%2$s", "credentialsName": "bmc"}},
       "status": {"operationalStatus": "OK", "errorCount": 0, "errorMessage": "", "poweredOn": false,
         "provisioning": {"state": "available"},
         "hardware": {"hostname": "%1$s", "ramMebibytes": 262144,
           "cpu": {"arch": "x86_64", "count": 64, "model": "Simulated CPU"},
           "systemVendor": {"manufacturer": "Slipway", "productName": "Light server"},
           "nics": [{"name": "eth0", "ip": "%2$s", "pxe": true, "speedGbps": 25}],
           "storage": [
             {"name": "/dev/sda", "serialNumber": "%1$s-a", "sizeBytes": 480000000000, "type": "SSD"},
             {"name": "/dev/sdb", "serialNumber": "%1$s-b", "sizeBytes": 3840000000000, "type": "SSD"}]}}}
      """;

  private BareMetalHostJson() {}

  static String available(String name, String address, int zone) {
    return HOST.formatted(name, address, zone);
  }
}
