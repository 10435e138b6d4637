"use strict";

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

async function deactivate() {
  if (client?.isRunning()) await client.stop();
}

async function restart() {
  await deactivate();
  const settings = vscode.workspace.getConfiguration("cuspill");
  const command = settings.get("path");
  client = new LanguageClient("cuspill", "cuspill", { command, args: ["lsp"] }, {
    // A header with kernels may be called .h or .hpp.
    documentSelector: ["cuda-cpp", "cpp", "c"].map((language) => ({ scheme: "file", language })),
    initializationOptions: JSON.parse(JSON.stringify(settings)),
    synchronize: { configurationSection: "cuspill" },
  });
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(`Cannot run ${command}. Set cuspill.path to the cuspill executable.`);
  }
}

async function activate(context) {
  context.subscriptions.push(
    vscode.commands.registerCommand("cuspill.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("cuspill.path")) restart();
    }),
  );
  await restart();
}

module.exports = { activate, deactivate };
