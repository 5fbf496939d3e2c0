header: {version: 14}
