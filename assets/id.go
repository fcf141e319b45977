package assets

// AppID names the app to the desktop. FyneApp.toml gives it to the bundle.
const AppID = "app.grokgateway.gateway"
