/** What a service is to the process that starts it. */
@NullMarked
package dev.slipway.common.service;

import org.jspecify.annotations.NullMarked;
