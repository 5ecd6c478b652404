/** Keys, certificates and TLS settings in the forms that Talos and Kubernetes use. */
@NullMarked
package dev.slipway.pki;

import org.jspecify.annotations.NullMarked;
